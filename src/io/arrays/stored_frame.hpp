// Frames whose samples lie uncompressed in a file, as in arrays and dumps.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace pxcmp::io {

inline constexpr std::int64_t max_array_channels = 65535;

/// A type of sample in a file.
struct stored_type {
  /// Those but `plain` are changed in place: to bytes of 0 or 1, or to doubles.
  enum class kind : std::uint8_t { plain, boolean, signed_64, unsigned_64 };

  sample_type read_as = sample_type::u8;
  kind stored_as = kind::plain;
  bool is_big_endian = false;
};

/// NumPy's letter for a kind of type.
[[nodiscard]] constexpr char type_letter(sample_type type) {
  return is_float(type) ? 'f' : is_unsigned(type) ? 'u' : 'i';
}

/// `letter` is NumPy's: b, u, i or f. Nothing for a type that is not read.
[[nodiscard]] std::optional<stored_type> stored_type_of(char letter, std::int64_t bytes);

/// One plane's rows in a file.
struct stored_plane {
  std::int64_t pixel_bits = 8;
  std::uint8_t shift_x = 0;
  std::uint8_t shift_y = 0;
  /// In bytes: from the frame's start, and from one row to the next.
  std::int64_t offset = 0;
  std::int64_t pitch = 0;

  [[nodiscard]] std::int64_t row_bytes(std::int64_t width) const {
    return (((width + (1 << shift_x) - 1) >> shift_x) * pixel_bits + 7) / 8;
  }
  [[nodiscard]] std::int64_t rows(std::int64_t top, std::int64_t count) const {
    return plane_layout{.shift_y = shift_y}.rows(top, count);
  }
};

struct stored_frame {
  frame_header header;
  stored_type type;
  /// Packed 4:2:2 has one, which serves both of the layout's.
  std::vector<stored_plane> planes;
  std::int64_t bytes = 0;
  /// For formats that no layout describes: makes rows in the header's layout from stored ones.
  std::function<strip(strip const& stored, std::int64_t width)> unpack;

  /// Gives the frame a size, and puts its planes one after another. `pitch` is the first plane's;
  /// the others' are in proportion. Returns what is wrong, or nothing.
  [[nodiscard]] std::optional<std::string> arrange(extent size, std::optional<std::int64_t> pitch);

  /// Points each of the layout's planes into `stored`, which has one for each of `planes`.
  [[nodiscard]] strip in_layout(strip stored) const;
};

/// One whose layout describes the stored bytes. It is still to be arranged.
[[nodiscard]] stored_frame stored_as_it_is(pixel_layout layout, stored_type type);

/// The same for an array's channels, which are interleaved or have a plane each.
[[nodiscard]] stored_frame array_frame(stored_type type, std::int64_t channels, bool is_planar);

/// Makes stored samples what the frame's layout says that they are.
/// @throws file_error for one that cannot be compared exactly.
void settle_samples(stored_frame const& stored, std::span<std::byte> samples,
                    input_file const& file);

/// The rows from `top` on of the frame that starts at byte `start`: as many as suit the cache and
/// the request's threads. A pipe forgets what lies before them.
[[nodiscard]] strip read_stored_rows(open_request const& request, stored_frame const& stored,
                                     std::uint64_t start, std::int64_t top, byte_buffer& storage);

}  // namespace pxcmp::io
