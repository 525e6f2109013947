pxcmp_add_module(psd_reader
  SOURCES channel_reader.cpp document.cpp psd_reader.cpp
  LIBRARIES pxcmp_io_parts pxcmp::deflate)
