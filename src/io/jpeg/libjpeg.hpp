// libjpeg's headers, which need FILE and size_t declared first.
#pragma once

#include <cstdio>

// This shows jpegint.h too, which declares the decoder's stages so that one can be replaced.
#define JPEG_INTERNALS
#include <jpeglib.h>
