find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pxcmp_program ${sources})
# Each shared library adds to the start-up time, so spdlog is compiled in.
target_link_libraries(pxcmp_program PRIVATE
  pxcmp CLI11::CLI11 spdlog::spdlog_header_only nlohmann_json::nlohmann_json fmt::fmt)
if(NOT PXCMP_SANITIZE)
  # Loading libstdc++ takes a quarter of a small pair's time. The private copy must stay hidden from
  # the modules, and the unwinder shared with them, or their exceptions would not be caught.
  target_link_options(pxcmp_program PRIVATE
    -static-libstdc++ -shared-libgcc LINKER:--exclude-libs,ALL LINKER:--gc-sections)
endif()
set_target_properties(pxcmp_program PROPERTIES
  OUTPUT_NAME pxcmp RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
