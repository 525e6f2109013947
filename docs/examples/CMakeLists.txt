cmake_minimum_required(VERSION 3.22)
project(flood CXX CUDA)

find_package(pxcmp REQUIRED)
add_executable(flood flood.cu)
target_link_libraries(flood PRIVATE pxcmp::gpu)

enable_testing()
add_test(NAME step_compiles
  COMMAND pxcmp::program converge ${START} --kernel ${PROJECT_SOURCE_DIR}/splat.cu --check)
