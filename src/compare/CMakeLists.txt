pxcmp_add_layer(compare
  SOURCES
    auto_backend.cpp
    colour/colour_space.cpp
    comparator.cpp
    device.cpp
    device_balance.cpp
    engine.cpp
    file_pair.cpp
    frame_scan.cpp
    ignored_pixels.cpp
    mask_reading.cpp
    options.cpp
    pair_scan.cpp
    read_ahead.cpp
    row_window.cpp
    segment_pool.cpp
    segment_worker.cpp
    segments.cpp
    tag_judge.cpp
    video_pair.cpp
    yuv_to_rgb.cpp
  USES cpu gpu io)
pxcmp_vectorise(mask_reading.cpp yuv_to_rgb.cpp)

pkg_check_modules(lcms REQUIRED IMPORTED_TARGET lcms2)
pxcmp_add_module(colour_profiles SOURCES colour/profile_module.cpp LIBRARIES PkgConfig::lcms)

set_property(SOURCE device.cpp PROPERTY COMPILE_DEFINITIONS PXCMP_VERSION="${PROJECT_VERSION}")
