pxcmp_add_layer(io_jpeg
  SOURCES decompressor.cpp jpeg_reader.cpp later_pictures.cpp
  USES io_parts
  LIBRARIES JPEG::JPEG)
pxcmp_vectorise(jpeg_reader.cpp)

# Our faster Huffman stage and coefficient store plug into libjpeg's private parts, which any release
# may change. Add a version here once the JPEG tests pass with it.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_INCLUDES ${JPEG_INCLUDE_DIRS})
check_cxx_source_compiles("
  #include <cstdio>
  #define JPEG_INTERNALS
  #include <jpeglib.h>
  static_assert(LIBJPEG_TURBO_VERSION_NUMBER == 2001005);
  int main() {}" PXCMP_JPEG_HOOKS)
if(PXCMP_JPEG_HOOKS)
  target_sources(pxcmp_io_jpeg PRIVATE
    block_arrays.cpp huffman_decoder.cpp huffman_table.cpp scan_bits.cpp)
  target_compile_definitions(pxcmp_io_jpeg PRIVATE PXCMP_JPEG_HOOKS)
endif()
