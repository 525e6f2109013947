pxcmp_add_module(xwd_reader SOURCES xwd_reader.cpp LIBRARIES pxcmp_io_simple)
