#pragma once

#include "pxcmp/interruption.hpp"

namespace pxcmp::app {

/// From now on, a signal that ends the process first removes the drafts of unfinished files.
void tidy_on_ending_signals();

/// From now on, Ctrl-C and the other signals that would end the process make this request instead,
/// so that the work can tidy up. Another, two seconds later, ends the process at once.
[[nodiscard]] interruption const& catch_ending_signals();

/// If one was caught, dies of it, as a shell expects of an interrupted program.
void obey_caught_signal();

}  // namespace pxcmp::app
