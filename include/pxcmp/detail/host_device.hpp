#pragma once

#ifdef __CUDACC__
/// Marks a function that is compiled for the CPU and for the GPU.
#define PXCMP_HOST_DEVICE __host__ __device__
/// Lets the template that follows take a callback which exists on its caller's side only.
#define PXCMP_CALLS_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define PXCMP_HOST_DEVICE
#define PXCMP_CALLS_EITHER_SIDE
#endif
