// libjpeg's headers, which need FILE and size_t declared first.
#pragma once

#include <cstdio>

#ifdef PXCMP_JPEG_HOOKS
// This shows jpegint.h too, which declares the decoder's stages so that one can be replaced.
#define JPEG_INTERNALS
#endif
#include <jpeglib.h>
// After jpeglib.h, whose version decides the messages' numbers.
#include <jerror.h>

#ifdef PXCMP_JPEG_HOOKS
// Any release may change the private parts. Add one here once the JPEG tests pass with it.
static_assert(LIBJPEG_TURBO_VERSION_NUMBER == 2'001'005, "configure with -DPXCMP_JPEG_HOOKS=OFF");
#endif
