pxcmp_add_layer(write
  SOURCES array_writer.cpp deflate_queue.cpp drafts.cpp image_file.cpp image_writer.cpp
          input_guard.cpp interleave.cpp png_writer.cpp whole_file.cpp
  USES io
  LIBRARIES PkgConfig::isal)
pxcmp_vectorise(interleave.cpp png_writer.cpp)

pxcmp_add_module(opencv_writer SOURCES opencv_writer.cpp LIBRARIES opencv::imgcodecs)

pkg_check_modules(libtiff REQUIRED IMPORTED_TARGET libtiff-4>=4.5)
pxcmp_add_module(tiff_writer SOURCES tiff_writer.cpp LIBRARIES PkgConfig::libtiff)
