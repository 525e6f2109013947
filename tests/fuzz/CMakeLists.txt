# Built and run by scripts/fuzz.
if(PXCMP_SANITIZE MATCHES "fuzzer-no-link")
  find_package(ZLIB REQUIRED)
  add_executable(fuzz_readers EXCLUDE_FROM_ALL checksums.cpp fuzz_readers.cpp)
  target_link_libraries(fuzz_readers PRIVATE pxcmp_io fmt::fmt ZLIB::ZLIB)
  target_include_directories(fuzz_readers PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz_readers pxcmp_modules)
  # Modules take the sanitizers' functions from the program.
  set_target_properties(fuzz_readers PROPERTIES
    ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
