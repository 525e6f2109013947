pxcmp_add_test(batch SOURCES scheduler_test.cpp)
