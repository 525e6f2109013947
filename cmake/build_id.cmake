# Writes OUTPUT, which defines `pxcmp_build_id`: a digest of FLAVOUR and of the headers under ROOT.
# A module fits the library only if both were built from the same.

file(GLOB_RECURSE headers ${ROOT}/include/*.hpp ${ROOT}/include/*.cuh ${ROOT}/src/*.hpp)
set(id ${FLAVOUR})
foreach(header IN LISTS headers)
  file(MD5 ${header} digest)
  string(MD5 id "${id}${digest}")
endforeach()
file(WRITE ${OUTPUT} "extern \"C\" char const pxcmp_build_id[] = \"${id}\";\n")
