pxcmp_add_layer(io_simple
  SOURCES bmp.cpp pnm.cpp qoi.cpp radiance.cpp raster.cpp sun_raster.cpp tga.cpp
  USES io_parts)
