// Settings for the C library's allocator. A setting must be made before any thread starts.
#pragma once

#include <cstdint>

namespace pxcmp::app {

/// Keeps strip buffers on a heap that grows in large steps and seldom shrinks. System calls for
/// each buffer cost a tenth of the time of a small pair.
void tune_heap();

/// For work in which one decoder's threads free each other's memory. With a heap for each of them,
/// the process keeps growing for the first minutes of a video.
void use_one_heap();

/// For a loop round a command: each state reuses the pages of an older one. Fresh pages cost as
/// much as a quick decoding.
void keep_freed_pages();

/// For a batch, after each answer, on any thread. Answers that wait push the decoders' buffers
/// about the heap, so ever more of its pages are touched. This gives them back now and then, which
/// keeps a long run as small as a short one.
void trim_heap_after(std::int64_t answers);

}  // namespace pxcmp::app
