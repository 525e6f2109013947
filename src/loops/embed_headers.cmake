# Writes OUTPUT, the definition of `embedded_headers`: the headers of ours and of libcu++ that a
# user's step needs, as NVCC finds them under the project's ROOT.

set(here ${CMAKE_CURRENT_LIST_DIR})
# NVRTC has no standard library, so libcu++ stands in.
foreach(name cmath cstdint cstring limits type_traits)
  list(APPEND stand_ins -include cuda/std/${name})
  string(APPEND table "  {\"${name}\", "
    "\"#include <cuda/std/${name}>\\nnamespace std { using namespace cuda::std; }\"},\n")
endforeach()

execute_process(
  COMMAND ${NVCC} -std=c++20 -M -x cu -w ${stand_ins} -I${ROOT}/include ${here}/before_user_step.cuh
  OUTPUT_VARIABLE rule COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\\\n" " " rule "${rule}")
separate_arguments(paths UNIX_COMMAND "${rule}")
list(APPEND paths ${here}/after_user_step.cuh)

# Under NVRTC, libcu++ picks another kind of thread support than under nvcc.
foreach(path IN LISTS paths)
  if(path MATCHES "/cuda/std/__thread/")
    cmake_path(GET path PARENT_PATH folder)
    file(GLOB siblings ${folder}/*)
    list(APPEND paths ${siblings})
  endif()
endforeach()
list(REMOVE_DUPLICATES paths)

set(count 0)
foreach(path IN LISTS paths)
  if(NOT path MATCHES "^.*/(include|cccl|src)/((pxcmp|cuda|nv|loops)/.+)$")
    continue()
  endif()
  math(EXPR count "${count} + 1")
  set(symbol pxcmp_header_${count})
  string(APPEND texts "extern \"C\" char const ${symbol}[];\n"
    "asm(R\"(.pushsection .rodata; ${symbol}: .incbin \"${path}\"; .byte 0; .popsection)\");\n")
  string(APPEND table "  {\"${CMAKE_MATCH_2}\", ${symbol}},\n")
  # Compiler caches do not look into what the assembler includes.
  file(MD5 ${path} digest)
  string(MD5 digests "${digests}${digest}")
endforeach()

file(WRITE ${OUTPUT} "#include \"loops/embedded_headers.hpp\"\n${texts}"
  "static_assert(true, \"${digests}\");\n"
  "static constexpr pxcmp::loops::embedded_header table[] = {\n${table}};\n"
  "std::span<pxcmp::loops::embedded_header const> pxcmp::loops::embedded_headers() {\n"
  "  return table;\n}\n")
