#pragma once

#include <functional>
#include <string>

namespace pxcmp::write {

/// Calls `make`, which creates the file `path` and must not throw. If that returns true,
/// `remove_drafts` will remove the file, until `forget_draft`. No signal handler comes between the
/// two. Keeps `errno`.
[[nodiscard]] bool make_draft(std::string const& path,
                              std::function<bool(char const*)> const& make);

void forget_draft(std::string const& path);

}  // namespace pxcmp::write
