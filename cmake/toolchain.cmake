# Languages and the flags that every target shares.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# With paths taken from the project's root, every checkout shares the cache.
find_program(PXCMP_CCACHE ccache)
if(PXCMP_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 ${PXCMP_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Only the vectorised loops gain from -O3; they ask for it themselves.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(PXCMP_HAS_CUDA OFF)
if(PXCMP_CUDA)
  # NVIDIA's packages leave nvcc off the PATH.
  find_program(PXCMP_NVCC NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
  if(PXCMP_NVCC AND NOT CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${PXCMP_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
    if(nvcc_banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.8)
      set(CMAKE_CUDA_COMPILER ${PXCMP_NVCC})
    endif()
  endif()
  if(CMAKE_CUDA_COMPILER)
    # Native code for the H100; every other GPU from Turing on compiles the PTX at first use.
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit 12.8 REQUIRED)
    # For scripts/lint. The nvcc on the PATH may be a link or a wrapper outside the toolkit.
    set(PXCMP_CUDA_ROOT ${CUDAToolkit_LIBRARY_ROOT} CACHE INTERNAL "")
    if(CMAKE_VERSION VERSION_LESS 3.25.2)
      # Debian 12's CMake does not know nvcc's flag for C++20.
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_STANDARD_REQUIRED ON)
    set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
    set(PXCMP_HAS_CUDA ON)
  endif()
endif()
if(PXCMP_HAS_CUDA)
  message(STATUS "pxcmp: building the CUDA back end for ${CMAKE_CUDA_ARCHITECTURES}")
elseif(PXCMP_CUDA)
  message(STATUS "pxcmp: found no nvcc of version 12.8 or newer; building for the CPU only")
else()
  message(STATUS "pxcmp: PXCMP_CUDA is off; building for the CPU only")
endif()

# A fused a*b+c rounds differently, and the CPU and the GPU must give one answer.
set(cxx_flags -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
set(cuda_flags --fmad=false --expt-relaxed-constexpr -Xcompiler=-ffp-contract=off,-Wall)
if(PXCMP_WARNINGS_AS_ERRORS)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()
if(PXCMP_SANITIZE)
  list(APPEND cxx_flags -fsanitize=${PXCMP_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  add_link_options(-fsanitize=${PXCMP_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
add_link_options(LINKER:--as-needed)
