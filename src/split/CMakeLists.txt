pxcmp_add_layer(split
  SOURCES segment_pool.cpp segment_worker.cpp segments.cpp video_pair.cpp
  USES compare)
