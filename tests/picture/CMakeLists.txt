pxcmp_add_test(picture SOURCES regions_test.cpp)
