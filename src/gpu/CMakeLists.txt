pxcmp_add_layer(gpu SOURCES gpu_module.cpp USES core)
target_compile_definitions(pxcmp_gpu PRIVATE PXCMP_HAS_CUDA=0)
