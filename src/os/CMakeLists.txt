pxcmp_add_layer(os
  SOURCES child_process.cpp deadline.cpp interruption.cpp process_family.cpp
  USES core)
