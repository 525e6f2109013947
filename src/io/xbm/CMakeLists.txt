pxcmp_add_module(xbm_reader SOURCES xbm_reader.cpp LIBRARIES pxcmp_io_simple)
