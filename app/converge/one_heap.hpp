#pragma once

#include <malloc.h>

namespace pxcmp::app {

/// For work in which one decoder's threads free each other's memory. With a heap for each of them,
/// the process keeps growing for the first minutes of a video. Call it before they start.
inline void use_one_heap() { mallopt(M_ARENA_MAX, 1); }

}  // namespace pxcmp::app
