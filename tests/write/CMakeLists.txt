find_package(ZLIB REQUIRED)

pxcmp_add_test(write
  SOURCES deflate_queue_test.cpp image_file_test.cpp image_writer_test.cpp whole_file_test.cpp
  LIBRARIES ZLIB::ZLIB)
