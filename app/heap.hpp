// Settings for the C library's allocator. Each must be made before any thread starts.
#pragma once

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

/// For a job of a millisecond or two: all threads take their memory from one huge page, which is
/// quicker to get and give back than a few hundred small ones.
void use_one_huge_page();

}  // namespace pxcmp::app
