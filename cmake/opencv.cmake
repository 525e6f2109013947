# Defines opencv::core, opencv::imgproc, opencv::imgcodecs and opencv::videoio.
#
# Debian ships OpenCV's CMake files only in libopencv-dev, which brings in every module with Qt and
# VTK. Finding the four libraries directly needs just their own packages.

find_path(PXCMP_OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4 REQUIRED)
foreach(part core imgproc imgcodecs videoio)
  find_library(PXCMP_OPENCV_${part} opencv_${part} REQUIRED)
  add_library(opencv::${part} INTERFACE IMPORTED)
  target_include_directories(opencv::${part} INTERFACE ${PXCMP_OPENCV_INCLUDE_DIR})
  target_link_libraries(opencv::${part} INTERFACE ${PXCMP_OPENCV_${part}} ${PXCMP_OPENCV_core})
endforeach()
