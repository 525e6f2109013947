find_package(GIF 5.1 REQUIRED)
pxcmp_add_module(gif_reader SOURCES gif_reader.cpp LIBRARIES pxcmp_io_parts GIF::GIF)
