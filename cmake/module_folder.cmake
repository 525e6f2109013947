# pxcmp_tell_module_folder(TARGET FOLDER)
#
# Programs that link TARGET look for modules in FOLDER, when there are none beside them.
function(pxcmp_tell_module_folder target folder)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/pxcmp_module_folder.cpp)
  # Weak, since each of a project's libraries that links pxcmp compiles this file.
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
extern "C" [[gnu::weak]] char const* pxcmp_module_folder();
char const* pxcmp_module_folder() { return R"pxcmp(@folder@)pxcmp"; }
]=])
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_SOURCES ${source})
endfunction()
