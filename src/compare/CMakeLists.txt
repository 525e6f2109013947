pxcmp_add_layer(compare
  SOURCES
    comparator.cpp
    device.cpp
    engine.cpp
    file_pair.cpp
    ignored_pixels.cpp
    mask_reading.cpp
    options.cpp
    pair_scan.cpp
    read_ahead.cpp
  USES cpu gpu io)

set_property(SOURCE device.cpp PROPERTY COMPILE_DEFINITIONS PXCMP_VERSION="${PROJECT_VERSION}")
