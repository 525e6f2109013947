pxcmp_add_module(heif_reader SOURCES heif_reader.cpp items.cpp LIBRARIES pxcmp_ffmpeg pxcmp_io_rows)
