pxcmp_add_module(pcx_reader SOURCES pcx_reader.cpp LIBRARIES pxcmp_io_simple)
