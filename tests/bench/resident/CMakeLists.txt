# Benchmarks are built on request: cmake --build build --target cpu_bench gpu_bench
add_executable(cpu_bench EXCLUDE_FROM_ALL cpu_bench.cpp)
target_link_libraries(cpu_bench PRIVATE pxcmp opencv::imgproc fmt::fmt)
set_target_properties(cpu_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(PXCMP_HAS_CUDA)
  add_executable(gpu_bench EXCLUDE_FROM_ALL gpu_bench.cpp gpu_peers.cu)
  target_compile_options(gpu_bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_link_libraries(gpu_bench PRIVATE pxcmp pxcmp_cuda_runtime fmt::fmt)
  set_target_properties(gpu_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
