if(PXCMP_HAS_CUDA)
  pxcmp_add_test(gpu SOURCES resident_test.cpp LIBRARIES pxcmp_cuda_runtime DEVICES cuda)
endif()
