// Checksums would stop nearly every mutation at the door, so these make them right again.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pxcmp::fuzz {

using bytes = std::vector<std::byte>;

/// A PNG's whole chunks with sound CRCs, and if asked with sound zlib streams in them.
[[nodiscard]] bytes repaired_png(std::span<std::byte const> file, bool streams_too);

/// The file with a sound checksum in each of its leading Ogg pages.
[[nodiscard]] bytes repaired_ogg(bytes file);

}  // namespace pxcmp::fuzz
