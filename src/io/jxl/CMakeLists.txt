pkg_check_modules(jxl REQUIRED IMPORTED_TARGET libjxl>=0.7 libjxl_threads)
pxcmp_add_module(jxl_reader SOURCES jxl_reader.cpp LIBRARIES pxcmp_io_parts PkgConfig::jxl)
