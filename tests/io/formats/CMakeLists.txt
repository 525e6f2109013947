pxcmp_add_test(formats SOURCES samples_test.cpp)
