# The parts that readers share, from bytes and boxes to finished rows.
pxcmp_add_layer(io_parts
  SOURCES boxes.cpp byte_reader.cpp isolated.cpp strips.cpp unpack.cpp
  USES io_base)
pxcmp_vectorise(unpack.cpp)
