pkg_check_modules(tiff REQUIRED IMPORTED_TARGET libtiff-4>=4.5 libdeflate)
pxcmp_add_module(tiff_reader
  SOURCES checked_inflater.cpp directory_entries.cpp float_predictor.cpp lossless_jpeg.cpp page.cpp
          page_tags.cpp refusals.cpp tiff_file.cpp tiff_reader.cpp
  LIBRARIES pxcmp_io_parts PkgConfig::tiff)
pxcmp_vectorise(float_predictor.cpp)
