pxcmp_add_module(video_reader
  SOURCES
    checks/codec_check.cpp
    checks/container_check.cpp
    checks/frame_marks.cpp
    checks/last_picture.cpp
    checks/matroska.cpp
    checks/mp4.cpp
    checks/ogg.cpp
    checks/plain_containers.cpp
    checks/transport_stream.cpp
    demuxer.cpp
    frame_clock.cpp
    gop_decoding.cpp
    gop_splitter.cpp
    nal_units.cpp
    packet_reader.cpp
    stream_decoder.cpp
    video_reader.cpp
    video_tags.cpp
  LIBRARIES pxcmp_ffmpeg pxcmp_io_parts)

# NVDEC needs only these headers to build. Its library is part of the driver.
pkg_check_modules(ffnvcodec IMPORTED_TARGET ffnvcodec)
if(PXCMP_HAS_CUDA AND ffnvcodec_FOUND)
  target_sources(pxcmp_module_video_reader PRIVATE nvdec_decoder.cpp nvdec_device.cpp)
  target_link_libraries(pxcmp_module_video_reader PRIVATE PkgConfig::ffnvcodec ${CMAKE_DL_LIBS})
  set_property(SOURCE gop_splitter.cpp PROPERTY COMPILE_DEFINITIONS PXCMP_HAS_NVDEC)
elseif(PXCMP_HAS_CUDA)
  message(STATUS "pxcmp: the ffnvcodec headers were not found; video is decoded on the CPU only")
endif()

pxcmp_add_module(capture_reader
  SOURCES capture_reader.cpp
  LIBRARIES pxcmp_io_base opencv::videoio ${CMAKE_DL_LIBS})
