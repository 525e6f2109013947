pxcmp_add_test(io SOURCES input_file_test.cpp)
