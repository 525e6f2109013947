find_package(PNG REQUIRED)

pxcmp_add_test(png SOURCES png_reader_test.cpp random_png.cpp unfilter_test.cpp LIBRARIES PNG::PNG)

# Built on request, with Clang: see fuzz_png.cpp.
if(PXCMP_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(fuzz_png EXCLUDE_FROM_ALL fuzz_png.cpp)
  target_link_libraries(fuzz_png PRIVATE pxcmp_io_png ZLIB::ZLIB)
  target_include_directories(fuzz_png PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_options(fuzz_png PRIVATE -fsanitize=fuzzer)
endif()
