add_library(test_support STATIC main.cpp reference.cpp test_image.cpp)
target_link_libraries(test_support PUBLIC pxcmp_layers doctest::doctest fmt::fmt)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  PRIVATE PXCMP_SKIP_STATUS=${skip_status})
