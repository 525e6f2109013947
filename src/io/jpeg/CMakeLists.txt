find_package(JPEG REQUIRED)

pxcmp_add_layer(io_jpeg SOURCES decompressor.cpp jpeg_reader.cpp USES io_base LIBRARIES JPEG::JPEG)
