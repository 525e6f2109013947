pkg_check_modules(exr REQUIRED IMPORTED_TARGET OpenEXR>=3.1.5 libdeflate)
pxcmp_add_module(exr_reader
  SOURCES chunk_decoder.cpp deep_image.cpp exr_file.cpp exr_reader.cpp
  LIBRARIES pxcmp_io_parts PkgConfig::exr)
pxcmp_vectorise(chunk_decoder.cpp)
