# The two kinds of target under src/, and the library that they add up to.

include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/gpu_flags.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/module_folder.cmake)

# Where modules lie, from the build folder and from an install prefix.
set(PXCMP_MODULE_SUBDIR lib/pxcmp)

# Every module. Programs depend on it, so that building one builds what it will load.
add_custom_target(pxcmp_modules)

# pxcmp_add_module(NAME SOURCES file... [LIBRARIES library...])
#
# A module holds code whose libraries are slow to load. `load_module` opens it on first use.
function(pxcmp_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(target pxcmp_module_${name})
  add_library(${target}_stamp OBJECT ${PROJECT_SOURCE_DIR}/src/core/module_stamp.cpp)
  target_compile_definitions(${target}_stamp PRIVATE PXCMP_MODULE_KIND="${name}")
  add_library(${target} MODULE ${arg_SOURCES} $<TARGET_OBJECTS:${target}_stamp>)
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} pxcmp_core fmt::fmt)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Clang leaves a sanitizer's functions for the program to define.
  if(NOT PXCMP_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PXCMP_MODULE_SUBDIR})
  add_dependencies(pxcmp_modules ${target})
  install(TARGETS ${target} DESTINATION ${PXCMP_MODULE_SUBDIR})
endfunction()

# pxcmp_add_layer(NAME SOURCES file... [USES layer...] [LIBRARIES library...])
#
# A layer is a static library named pxcmp_NAME. USES names the layers beneath it. Modules link
# only the layers that they need; an installation has them all in one archive.
function(pxcmp_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LIBRARIES")
  list(TRANSFORM arg_USES PREPEND pxcmp_)
  add_library(pxcmp_${name} STATIC ${arg_SOURCES})
  target_link_libraries(pxcmp_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt ${arg_LIBRARIES})
  target_include_directories(pxcmp_${name}
    PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_features(pxcmp_${name} PUBLIC cxx_std_20)
  target_link_libraries(pxcmp_layers INTERFACE pxcmp_${name})
  set_property(GLOBAL APPEND PROPERTY PXCMP_OBJECTS $<TARGET_OBJECTS:pxcmp_${name}>)
  set_property(GLOBAL APPEND PROPERTY PXCMP_LIBRARIES ${arg_LIBRARIES})
endfunction()

# Every layer, showing include/ and nothing of src/. Our own programs link this, and find the modules
# from where they lie themselves.
add_library(pxcmp_layers INTERFACE)
add_dependencies(pxcmp_layers pxcmp_modules)

# What other projects link.
add_library(pxcmp INTERFACE)
add_library(pxcmp::pxcmp ALIAS pxcmp)
target_link_libraries(pxcmp INTERFACE pxcmp_layers)
pxcmp_tell_module_folder(pxcmp ${PROJECT_BINARY_DIR}/${PXCMP_MODULE_SUBDIR})

add_library(pxcmp_for_nvcc INTERFACE)
add_library(pxcmp::gpu ALIAS pxcmp_for_nvcc)
pxcmp_add_gpu_flags(pxcmp_for_nvcc)

# pxcmp_vectorise(file...)
#
# For files whose loops the compiler must vectorise. -fopenmp-simd honours `#pragma omp simd` with
# no OpenMP runtime, and nothing here reads floating-point exception flags.
function(pxcmp_vectorise)
  if(NOT PXCMP_SANITIZE)
    set(level $<$<NOT:$<CONFIG:Debug>>:-O3>)
  endif()
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS
    ${level} -fopenmp-simd -fno-trapping-math -fno-math-errno)
endfunction()
