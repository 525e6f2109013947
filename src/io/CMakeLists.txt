# What every reader builds on, whether it is linked in or loaded as a module.
pxcmp_add_layer(io_base SOURCES exif.cpp input_file.cpp source.cpp USES core)

add_subdirectory(ffmpeg)
add_subdirectory(jpeg)
add_subdirectory(opencv)
add_subdirectory(png)

pxcmp_add_layer(io SOURCES open_source.cpp upright.cpp USES io_base io_jpeg io_png)
