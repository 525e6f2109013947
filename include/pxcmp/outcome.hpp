#pragma once

#include <cstdint>

namespace pxcmp {

/// How a stream or a loop came to an end.
enum class outcome : std::uint8_t {
  converged,
  cycle,     ///< The whole state repeats exactly, with a period of 2 or more.
  diverged,  ///< A sample is NaN or infinite that was finite at the start.
  limit,     ///< The steps or the time ran out, or the caller interrupted.
  ended,     ///< The source ran out.
  error,     ///< A step failed, or a state could not be read.
};

/// A stretch of a stream or a loop: a number of states, or else a time.
struct state_span {
  std::int64_t states = 0;
  double seconds = 0;
};

}  // namespace pxcmp
