pxcmp_add_module(icon_reader
  SOURCES icon_reader.cpp
  LIBRARIES pxcmp_io_png pxcmp_io_simple pxcmp::deflate)
