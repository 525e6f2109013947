# What every reader builds on, whether it is linked in or loaded as a module.
pxcmp_add_layer(io_base SOURCES exif.cpp input_file.cpp source.cpp USES os)

add_subdirectory(ffmpeg)
add_subdirectory(parts)

add_subdirectory(arrays)
add_subdirectory(dds)
add_subdirectory(dicom)
add_subdirectory(exr)
add_subdirectory(ffmpeg_stills)
add_subdirectory(gif)
add_subdirectory(heif)
add_subdirectory(icon)
add_subdirectory(jpeg)
add_subdirectory(jpeg2000)
add_subdirectory(jxl)
add_subdirectory(opencv)
add_subdirectory(pcx)
add_subdirectory(png)
add_subdirectory(psd)
add_subdirectory(simple)
add_subdirectory(tiff)
add_subdirectory(video)
add_subdirectory(webp)
add_subdirectory(xbm)
add_subdirectory(xpm)
add_subdirectory(xwd)

pxcmp_add_layer(io
  SOURCES file_watch.cpp formats.cpp frame_folder.cpp open_frames.cpp
          open_source.cpp selection.cpp upright.cpp
  USES io_arrays io_base io_jpeg io_png io_simple)
