pxcmp_add_test(write SOURCES image_writer_test.cpp whole_file_test.cpp)
