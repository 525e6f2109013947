# Defines opencv::core, opencv::imgproc, opencv::imgcodecs and opencv::videoio, for OpenCV 4 or 5.
#
# Debian ships OpenCV's CMake files only in libopencv-dev, which brings in every module with Qt and
# VTK. Finding the four libraries directly needs just their own packages. OpenCV_DIR is honoured.

if(OpenCV_DIR)
  get_filename_component(opencv_prefix ${OpenCV_DIR}/../../.. ABSOLUTE)
endif()
find_path(PXCMP_OPENCV_INCLUDE_DIR opencv2/core.hpp REQUIRED
  HINTS ${opencv_prefix}/include PATH_SUFFIXES opencv5 opencv4)
set(opencv_parts core imgproc imgcodecs videoio)
foreach(part IN LISTS opencv_parts)
  find_library(PXCMP_OPENCV_${part} opencv_${part} REQUIRED HINTS ${opencv_prefix}/lib)
  add_library(opencv::${part} INTERFACE IMPORTED)
  target_include_directories(opencv::${part} INTERFACE ${PXCMP_OPENCV_INCLUDE_DIR})
  target_link_libraries(opencv::${part} INTERFACE ${PXCMP_OPENCV_${part}} ${PXCMP_OPENCV_core})
endforeach()

# An environment such as conda's has a libstdc++ and a libva of its own, newer than the system's.
# A process loads each only once, and before OpenCV, so the program itself must prefer them. RPATH,
# unlike RUNPATH, also holds for the libraries that its modules load.
set(own_runtime ${opencv_prefix}/lib/libstdc++.so.6)
if(opencv_prefix AND EXISTS ${own_runtime})
  target_link_options(pxcmp_layers INTERFACE LINKER:--disable-new-dtags,-rpath,${opencv_prefix}/lib)
  foreach(part IN LISTS opencv_parts)
    target_link_libraries(opencv::${part} INTERFACE ${own_runtime})
  endforeach()
endif()
