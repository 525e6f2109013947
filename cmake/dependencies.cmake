# What the library's layers link. The installed package reads this file too, since they are static.
# Libraries that only a module uses are found where that module is defined.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

if(NOT TARGET pxcmp::deflate)
  # Only a few functions are used, which are not worth the time to load a shared library.
  find_library(PXCMP_DEFLATE_LIBRARY NAMES libdeflate.a deflate REQUIRED)
  find_path(PXCMP_DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
  add_library(pxcmp::deflate INTERFACE IMPORTED)
  target_link_libraries(pxcmp::deflate INTERFACE ${PXCMP_DEFLATE_LIBRARY})
  target_include_directories(pxcmp::deflate INTERFACE ${PXCMP_DEFLATE_INCLUDE_DIR})
endif()
