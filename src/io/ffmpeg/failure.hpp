// What FFmpeg's failures mean. Only its return codes and flags count. Its log mixes lost pictures
// with trifles, and a host program may take it over.
#pragma once

#include <cstdarg>
#include <string_view>

#include "io/input_file.hpp"

namespace pxcmp::io::ffmpeg {

/// A callback for FFmpeg's log.
inline void drop_message(void* /*context*/, int /*level*/, char const* /*format*/,
                         std::va_list /*arguments*/) {}

/// Keeps FFmpeg from printing. Only the first call does anything.
void silence_log();

/// Throws a `file_error` for FFmpeg's negative `status`. `part` is what it was reading: "a frame".
[[noreturn]] void fail(input_file const& file, int status, std::string_view part);

/// Throws a `file_error` that says `what` is wrong with the file, unless memory has run short. On
/// a decoder's threads, a failed allocation looks just like damage.
[[noreturn]] void fail_damaged(input_file const& file, std::string_view what);

}  // namespace pxcmp::io::ffmpeg
