# GDCM's own CMake files demand its programs and language bindings, which Debian packs apart.
find_path(PXCMP_GDCM_INCLUDE_DIR gdcmBitmap.h REQUIRED PATH_SUFFIXES gdcm-3.2 gdcm-3.0)
foreach(part MSFF DSED Common)
  find_library(PXCMP_GDCM_${part} gdcm${part} REQUIRED)
  list(APPEND gdcm_libraries ${PXCMP_GDCM_${part}})
endforeach()

pxcmp_add_module(dicom_reader
  SOURCES colour_table.cpp data_set.cpp dicom_reader.cpp dicom_tags.cpp gdcm_decoder.cpp
          pixel_data.cpp
  LIBRARIES pxcmp_io_jpeg pxcmp::deflate ${gdcm_libraries})
target_include_directories(pxcmp_module_dicom_reader SYSTEM PRIVATE ${PXCMP_GDCM_INCLUDE_DIR})
pxcmp_vectorise(dicom_reader.cpp)
