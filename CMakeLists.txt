cmake_minimum_required(VERSION 3.22)
project(pxcmp VERSION 0.1.0 DESCRIPTION "cmp for pixels" LANGUAGES CXX)

option(PXCMP_CUDA "Build the CUDA back end where nvcc is installed" ON)
option(PXCMP_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(PXCMP_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(PXCMP_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
include(cmake/opencv.cmake)

add_subdirectory(src)
add_subdirectory(app)

if(PXCMP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
