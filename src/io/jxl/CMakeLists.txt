pkg_check_modules(jxl REQUIRED IMPORTED_TARGET libjxl>=0.7 lcms2)
pxcmp_add_module(jxl_reader
  SOURCES codestream.cpp jxl_reader.cpp profile_converter.cpp
  LIBRARIES pxcmp_io_jpeg pxcmp_io_parts PkgConfig::jxl)
