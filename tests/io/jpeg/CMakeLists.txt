find_package(JPEG REQUIRED)

pxcmp_add_test(jpeg SOURCES jpeg_reader_test.cpp LIBRARIES JPEG::JPEG)
