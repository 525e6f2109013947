find_package(doctest REQUIRED)
# The system's interpreter is the one that sees the distribution's pytest and NumPy.
find_program(PXCMP_PYTHON python3 HINTS /usr/bin REQUIRED)
set(pytest ${PXCMP_PYTHON} -B -m pytest -q -p no:cacheprovider)

# The exit status with which a test says that it needs a GPU and found none.
set(skip_status 77)

# GCC 12's sanitizers misread the thread-local storage of libraries loaded later, and crash.
set(sanitizer_options
  "TSAN_OPTIONS=intercept_tls_get_addr=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/tsan.supp'"
  ASAN_OPTIONS=intercept_tls_get_addr=0)

add_subdirectory(support)

# pxcmp_add_test(NAME SOURCES file... [LIBRARIES library...] [DEVICES cpu cuda])
#
# Builds NAME_tests and runs it once for each device, which it learns from PXCMP_DEVICE.
function(pxcmp_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEVICES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE test_support ${arg_LIBRARIES})
  set_target_properties(${name}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  pxcmp_run_on_devices(${name} "${arg_DEVICES}" $<TARGET_FILE:${name}_tests>)
endfunction()

function(pxcmp_run_on_devices name devices)
  if(NOT devices)
    set(devices cpu)
  endif()
  foreach(device IN LISTS devices)
    add_test(NAME ${name}.${device} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name}.${device} PROPERTIES
      SKIP_RETURN_CODE ${skip_status}
      TIMEOUT 2400
      ENVIRONMENT "PXCMP_DEVICE=${device};PXCMP=${PROJECT_BINARY_DIR}/pxcmp;${sanitizer_options}")
  endforeach()
endfunction()

# Each folder with a CMakeLists.txt adds its own tests.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  if(NOT folder MATCHES "/support$")
    add_subdirectory(${folder})
  endif()
endforeach()
