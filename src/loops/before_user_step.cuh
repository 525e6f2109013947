// What the source given to --kernel can use. PXCMP_PIXEL and PXCMP_UNDER come from the images.
#pragma once

#include "pxcmp/detail/loop_kernel.cuh"
#include "pxcmp/gpu/atomics.cuh"
#include "pxcmp/gpu/canvas.hpp"

using pixel = PXCMP_PIXEL;
using under_pixel = PXCMP_UNDER;
using neighbourhood = pxcmp::gpu::neighbourhood<pixel, under_pixel>;
using canvas = pxcmp::gpu::canvas<pixel, under_pixel>;
using pxcmp::edge_rule;
using pxcmp::gpu::atomic_byte;
