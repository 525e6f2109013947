# pxcmp_add_gpu_flags(TARGET)
#
# Makes TARGET the library together with what nvcc needs to compile <pxcmp/gpu/loop.cuh>.
function(pxcmp_add_gpu_flags target)
  set(flags --extended-lambda --expt-relaxed-constexpr)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # Debian 12's CMake does not know nvcc's flag for C++20. It would pass that for C++17.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  else()
    target_compile_features(${target} INTERFACE cuda_std_20)
  endif()
  target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
  target_link_libraries(${target} INTERFACE pxcmp::pxcmp)
endfunction()
