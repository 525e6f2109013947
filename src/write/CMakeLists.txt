pxcmp_add_layer(write
  SOURCES deflate_queue.cpp drafts.cpp image_writer.cpp input_guard.cpp interleave.cpp
          png_writer.cpp whole_file.cpp
  USES io
  LIBRARIES PkgConfig::isal)
pxcmp_vectorise(interleave.cpp png_writer.cpp)

pxcmp_add_module(opencv_writer SOURCES opencv_writer.cpp LIBRARIES opencv::imgcodecs)
