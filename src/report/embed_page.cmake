# Writes OUTPUT, the definition of `page_files`, from the list FILES.
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND table "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"report/page_files.hpp\"\n"
  "static constexpr pxcmp::report::page_file table[] = {\n${table}};\n"
  "std::span<pxcmp::report::page_file const> pxcmp::report::page_files() { return table; }\n")
