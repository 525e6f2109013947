pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp libwebpdemux)
pxcmp_add_module(webp_reader SOURCES webp_reader.cpp LIBRARIES pxcmp_io_parts PkgConfig::webp)
