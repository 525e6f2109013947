pxcmp_add_layer(io_png SOURCES png_reader.cpp USES io_base)
