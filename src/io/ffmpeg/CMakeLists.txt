pkg_check_modules(avutil REQUIRED IMPORTED_TARGET GLOBAL libavutil)
pkg_check_modules(avcodec REQUIRED IMPORTED_TARGET GLOBAL libavcodec)
pkg_check_modules(avformat REQUIRED IMPORTED_TARGET GLOBAL libavformat)
set(ffmpeg_libraries PkgConfig::avformat PkgConfig::avcodec PkgConfig::avutil)

# For modules only. As a layer, it would make every program load FFmpeg.
add_library(pxcmp_ffmpeg STATIC decoder.cpp failure.cpp frames.cpp still.cpp)
target_link_libraries(pxcmp_ffmpeg PUBLIC pxcmp_io_base ${ffmpeg_libraries} PRIVATE fmt::fmt)
target_include_directories(pxcmp_ffmpeg PRIVATE ${PROJECT_SOURCE_DIR}/src)
