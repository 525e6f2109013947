pkg_check_modules(dav1d REQUIRED IMPORTED_TARGET dav1d>=1.0.0)
pxcmp_add_module(heif_reader
  SOURCES av1_decoder.cpp canvas.cpp heif_reader.cpp items.cpp properties.cpp stills.cpp tracks.cpp
  LIBRARIES pxcmp_io_parts PkgConfig::dav1d)
pxcmp_add_module(hevc_decoder SOURCES hevc_decoder.cpp LIBRARIES pxcmp_ffmpeg)
