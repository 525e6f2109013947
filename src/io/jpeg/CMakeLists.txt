pxcmp_add_layer(io_jpeg
  SOURCES block_arrays.cpp decompressor.cpp huffman_decoder.cpp huffman_table.cpp jpeg_reader.cpp
          scan_bits.cpp
  USES io_base
  LIBRARIES JPEG::JPEG)
set_source_files_properties(jpeg_reader.cpp PROPERTIES COMPILE_OPTIONS -O3)
