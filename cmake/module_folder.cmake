# pxcmp_tell_module_folder(TARGET FOLDER)
#
# Programs that link TARGET look for modules in FOLDER, when there are none beside them.
function(pxcmp_tell_module_folder target folder)
  # A target of its own, so that the flags of the targets that link it do not reach this file.
  if(NOT TARGET pxcmp_module_folder)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/pxcmp_module_folder.cpp)
    # Weak, since each of a project's libraries that links pxcmp may hold a copy.
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
extern "C" __attribute__((weak)) char const* pxcmp_module_folder();
char const* pxcmp_module_folder() { return R"pxcmp(@folder@)pxcmp"; }
]=])
    add_library(pxcmp_module_folder OBJECT EXCLUDE_FROM_ALL ${source})
    set_target_properties(pxcmp_module_folder PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  target_link_libraries(${target} INTERFACE
    pxcmp_module_folder $<TARGET_OBJECTS:pxcmp_module_folder>)
endfunction()
