find_package(OpenEXR 3.1 REQUIRED)
pkg_check_modules(exr_deflate REQUIRED IMPORTED_TARGET libdeflate)
pxcmp_add_module(exr_reader
  SOURCES chunk_decoder.cpp exr_file.cpp exr_reader.cpp
  LIBRARIES pxcmp_io_rows OpenEXR::OpenEXR OpenEXR::OpenEXRCore PkgConfig::exr_deflate)
set_property(SOURCE chunk_decoder.cpp PROPERTY COMPILE_OPTIONS -O3)
