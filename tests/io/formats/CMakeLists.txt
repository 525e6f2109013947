pkg_check_modules(jxl_encoder REQUIRED IMPORTED_TARGET libjxl)
pxcmp_add_test(formats
  SOURCES isolated_test.cpp jxl_test.cpp samples_test.cpp
  LIBRARIES PkgConfig::jxl_encoder)

# Beside the real modules, where a decoder host finds it, but never installed.
add_library(faulty_reader MODULE faulty_reader.cpp ${PROJECT_SOURCE_DIR}/src/core/module_stamp.cpp)
target_compile_definitions(faulty_reader PRIVATE PXCMP_MODULE_KIND="faulty_reader")
target_link_libraries(faulty_reader PRIVATE pxcmp_io_parts)
target_include_directories(faulty_reader PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(faulty_reader PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PXCMP_MODULE_SUBDIR})
add_dependencies(formats_tests faulty_reader)
