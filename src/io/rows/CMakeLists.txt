pxcmp_add_layer(io_rows SOURCES boxes.cpp byte_reader.cpp isolated.cpp strips.cpp unpack.cpp USES io_base)
set_property(SOURCE unpack.cpp PROPERTY COMPILE_OPTIONS -O3)
