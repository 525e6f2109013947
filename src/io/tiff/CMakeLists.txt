pkg_check_modules(tiff REQUIRED IMPORTED_TARGET libtiff-4>=4.5)
pxcmp_add_module(tiff_reader
  SOURCES page.cpp tiff_file.cpp tiff_reader.cpp
  LIBRARIES pxcmp_io_rows PkgConfig::tiff)
