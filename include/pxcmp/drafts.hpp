#pragma once

namespace pxcmp {

/// For a signal handler that is about to end the process: removes the hidden drafts of the files
/// that are being written. From then on, a thread that makes or gives up a draft waits for ever.
void remove_drafts() noexcept;

}  // namespace pxcmp
