pxcmp_add_layer(io_jpeg SOURCES jpeg_reader.cpp USES io_base)
