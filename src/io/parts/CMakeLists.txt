# The parts that readers share, from bytes and boxes to finished rows.
pxcmp_add_layer(io_parts
  SOURCES boxes.cpp byte_reader.cpp host_protocol.cpp isolated.cpp strips.cpp unpack.cpp
  USES io_base)
pxcmp_vectorise(unpack.cpp)

# The program in which isolated readers run.
pxcmp_add_helper(pxcmp_decoder_host decoder_host decoder_host.cpp io_parts)
