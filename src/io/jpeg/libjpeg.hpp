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
