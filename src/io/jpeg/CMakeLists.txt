pxcmp_add_layer(io_jpeg
  SOURCES block_arrays.cpp decompressor.cpp huffman_decoder.cpp huffman_table.cpp jpeg_reader.cpp
          later_pictures.cpp scan_bits.cpp
  USES io_parts
  LIBRARIES JPEG::JPEG)
pxcmp_vectorise(jpeg_reader.cpp)
