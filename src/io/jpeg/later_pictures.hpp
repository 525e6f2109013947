// What may follow a JPEG's end: more frames, a camera's previews and maps, or other bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>

#include "io/input_file.hpp"

namespace pxcmp::io::jpeg {

/// Starts the APP2 segment that lists the pictures in a file (MPF, CIPA DC-007).
inline constexpr std::string_view index_prefix{"MPF\0", 4};

enum class picture_role : std::uint8_t {
  unlisted,
  preview,
  /// Listed, and no preview: another view or frame, or a map of gain or depth.
  part,
};

/// The roles of the pictures that an index lists after its own.
[[nodiscard]] std::deque<picture_role> listed_roles(std::span<std::byte const> index);

/// Where the next picture starts, at or after `position`. Only padding may come before it, unless
/// one `is_expected`.
[[nodiscard]] std::optional<std::uint64_t> find_picture(input_file& file, std::uint64_t position,
                                                        bool is_expected);

/// The place after the picture whose coded data starts at `position`; nothing if it has no end.
[[nodiscard]] std::optional<std::uint64_t> find_end(input_file& file, std::uint64_t position);

}  // namespace pxcmp::io::jpeg
