if(PXCMP_HAS_CUDA)
  pxcmp_add_test(gpu SOURCES resident_test.cpp LIBRARIES pxcmp_cuda_runtime DEVICES cuda)
  # One test takes all of the GPU's memory.
  set_tests_properties(gpu.cuda PROPERTIES RUN_SERIAL ON)
endif()
