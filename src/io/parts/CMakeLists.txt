# The parts that readers share, from bytes and boxes to finished rows.
pxcmp_add_layer(io_parts
  SOURCES boxes.cpp byte_reader.cpp host_protocol.cpp isolated.cpp strips.cpp unpack.cpp
  USES io_base)
pxcmp_vectorise(unpack.cpp)

# The program in which isolated readers run. It lies among the modules, and is found as they are.
add_executable(pxcmp_decoder_host decoder_host.cpp)
target_link_libraries(pxcmp_decoder_host PRIVATE pxcmp_io_parts)
target_include_directories(pxcmp_decoder_host PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(pxcmp_decoder_host PROPERTIES
  OUTPUT_NAME decoder_host
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PXCMP_MODULE_SUBDIR})
add_dependencies(pxcmp_modules pxcmp_decoder_host)
install(TARGETS pxcmp_decoder_host DESTINATION ${PXCMP_MODULE_SUBDIR})
