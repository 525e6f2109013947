pxcmp_add_module(dds_reader
  SOURCES bc1_to_bc5.cpp bc6_and_bc7.cpp dds_reader.cpp texel_format.cpp
  LIBRARIES pxcmp_io_parts)
pxcmp_vectorise(bc1_to_bc5.cpp bc6_and_bc7.cpp texel_format.cpp)
