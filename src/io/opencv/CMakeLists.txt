pxcmp_add_module(opencv_reader
  SOURCES imdecode.cpp opencv_reader.cpp
  LIBRARIES pxcmp_io_parts opencv::imgcodecs)
