# Defines opencv::core, opencv::imgproc, opencv::imgcodecs and opencv::videoio, for OpenCV 4 or 5.
#
# Debian ships OpenCV's CMake files only in libopencv-dev, which brings in every module with Qt and
# VTK. Finding the four libraries directly needs just their own packages. OpenCV_DIR is honoured.

if(OpenCV_DIR)
  cmake_path(SET opencv_prefix NORMALIZE ${OpenCV_DIR}/../../..)
endif()
find_path(PXCMP_OPENCV_INCLUDE_DIR opencv2/core.hpp REQUIRED
  HINTS ${opencv_prefix}/include PATH_SUFFIXES opencv5 opencv4)
foreach(part core imgproc imgcodecs videoio)
  find_library(PXCMP_OPENCV_${part} opencv_${part} REQUIRED HINTS ${opencv_prefix}/lib)
  add_library(opencv::${part} INTERFACE IMPORTED)
  target_include_directories(opencv::${part} INTERFACE ${PXCMP_OPENCV_INCLUDE_DIR})
  target_link_libraries(opencv::${part} INTERFACE ${PXCMP_OPENCV_${part}} ${PXCMP_OPENCV_core})
endforeach()
