pkg_check_modules(openjpeg REQUIRED IMPORTED_TARGET libopenjp2)
pxcmp_add_module(jpeg2000_reader
  SOURCES jpeg2000_reader.cpp
  LIBRARIES pxcmp_io_parts PkgConfig::openjpeg)
