# What every reader builds on, whether it is linked in or loaded as a module.
pxcmp_add_layer(io_base SOURCES exif.cpp input_file.cpp source.cpp USES core)

add_subdirectory(ffmpeg)
add_subdirectory(rows)

add_subdirectory(exr)
add_subdirectory(gif)
add_subdirectory(heif)
add_subdirectory(jpeg)
add_subdirectory(jxl)
add_subdirectory(opencv)
add_subdirectory(png)
add_subdirectory(simple)
add_subdirectory(tiff)
add_subdirectory(webp)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/video/CMakeLists.txt)
  add_subdirectory(video)
endif()

pxcmp_add_layer(io SOURCES open_source.cpp upright.cpp USES io_base io_jpeg io_png io_simple)
if(TARGET pxcmp_module_video_reader)
  target_compile_definitions(pxcmp_io PRIVATE PXCMP_HAS_VIDEO)
endif()
