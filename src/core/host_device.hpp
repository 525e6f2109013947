#pragma once

/// Marks a function that is compiled for the CPU and for the GPU.
#ifdef __CUDACC__
#define PXCMP_HOST_DEVICE __host__ __device__
#else
#define PXCMP_HOST_DEVICE
#endif
