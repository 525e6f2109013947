// The anti-aliasing detector on the CPU: pixel by pixel where few differ, and in vectors where many
// do, as between two JPEGs. There its branches would be as good as random.

#include "cpu/find_anti_aliasing.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/appearance_rule.hpp"
#include "cpu/colour_span.hpp"

namespace pxcmp::cpu {
namespace {

/// `colour_image` for 8-bit samples that need no widening, as in most screenshots and photos. It
/// leaves out the choices and divisions that the detector would repeat for every neighbour.
class byte_image {
 public:
  static bool suits(paired_rows const& rows) {
    auto const plain = [](channel_rows const& channel) {
      return channel.widen.how == widening::kind::none ||
             channel.widen.how == widening::kind::constant;
    };
    return rows.look.full_range == 255 &&
           std::all_of(rows.channels, rows.channels + rows.look.visible_channels(),
                       [&](channel_pair const& pair) { return plain(pair.a) && plain(pair.b); });
  }

  byte_image(paired_rows const& rows, pair_side side)
      : size{rows.width, rows.height}, top_{rows.top} {
    static constexpr std::byte opaque{255};
    auto const& look = rows.look;
    for (int c = 0; c < 4; ++c) {
      bool const absent = c == 3 && !look.has_alpha;
      int const position = c == 3 && !absent ? look.colour_channels : c % look.colour_channels;
      auto const& channel = rows.channels[position].of(side);
      channels_[c] =
          absent || channel.widen.how == widening::kind::constant ? channel_rows{&opaque} : channel;
      is_rgba_ &= channels_[c].step == 4 && channels_[c].data == channels_[0].data + c;
    }
  }

  [[nodiscard]] std::uint32_t pixel(point place) const {
    if (is_rgba_) return load<std::uint32_t>(address(0, place));
    return sample(0, place) | sample(1, place) << 8 | sample(2, place) << 16 |
           sample(3, place) << 24;
  }

  [[nodiscard]] static float brightness(std::uint32_t pixel) {
    static constexpr auto units = [] {
      std::array<float, 256> table{};
      for (int value = 0; value < 256; ++value) table[value] = appearance{}.unit(value);
      return table;
    }();
    return brightness_of({units[pixel & 255], units[pixel >> 8 & 255], units[pixel >> 16 & 255],
                          units[pixel >> 24]});
  }

  extent size;

 private:
  [[nodiscard]] std::byte const* address(int c, point place) const {
    auto const& channel = channels_[c];
    return channel.data + (place.y - top_) * channel.stride + place.x * channel.step;
  }
  [[nodiscard]] std::uint32_t sample(int c, point place) const {
    return load<std::uint8_t>(address(c, place));
  }

  std::int64_t top_;
  bool is_rgba_ = true;
  std::array<channel_rows, 4> channels_;
};

template <class Image>
[[gnu::noinline]] void test_each(paired_rows const& rows, span pixels,
                                 std::uint8_t const* candidates, std::uint8_t* found) {
  Image const a{rows, pair_side::a};
  Image const b{rows, pair_side::b};
  for_flagged(rows, pixels, candidates, [&](int i, point place) {
    found[i] = is_anti_aliased_in_either(a, b, place) ? 1 : 0;
  });
}

constexpr int reach = anti_aliasing_reach;
constexpr int tile_columns = 256;
/// The most pixels of a row that one tile decides.
constexpr int tile_pixels = tile_columns - 2 * reach;

/// With room for the neighbours of a whole number of vectors.
template <class Element>
using tile_row = std::array<Element, tile_columns + 2 * reach>;

/// What the detector reads of one image, around some pixels of a row that are far from the edges.
template <class Work>
struct tile {
  /// All four samples, so that equal pixels are equal numbers.
  using packed = std::conditional_t<sizeof(Work) == 1, std::uint32_t, std::uint64_t>;

  std::array<tile_row<packed>, 2 * reach + 1> pixels{};
  /// Of all but the outermost rows.
  std::array<tile_row<float>, 3> brightness{};

  tile(span_task const& task, pair_side side, span middle) {
    auto const look = task.rows.look;
    span row{{middle.start.x - reach, middle.start.y - reach}, middle.count + 2 * reach};
    for (int y = 0; y <= 2 * reach; ++y, ++row.start.y) {
      colour_span<Work> const colours{task, side, row};
      for (int start = 0; start < row.count; start += colour_batch::size) {
        for (int i = start; i < start + colour_batch::size; ++i) {
          for (int c = 0; c < 4; ++c)
            pixels[y][i] |= packed{colours.sample(c, i)} << c * 8 * sizeof(Work);
        }
        if (y == 0 || y == 2 * reach) continue;
        auto const batch = colours.batch_at(look, start);
        for (int i = 0; i < colour_batch::size; ++i)
          brightness[y - 1][start + i] = brightness_of(batch.at(i));
      }
    }
  }

  /// Of the pixel whose neighbours begin at column `x` of row `y`.
  [[nodiscard]] int is_in_flat_area(int x, int y) const {
    int equal = 0;
    for_neighbours(
        [&](int right, int down) { equal += pixels[y + down][x + right] == pixels[y + 1][x + 1]; });
    return equal >= neighbourhood::flat;
  }

  /// Likewise, in `brightness`. `flat` is laid out as that is.
  [[nodiscard]] int is_anti_aliased(int x, std::array<tile_row<int>, 3> const& flat) const {
    slope<int> around{brightness[1][x + 1]};
    for_neighbours([&](int right, int down) {
      around.add(brightness[down][x + right], flat[down][x + right]);
    });
    return around.is_slope() & (around.darkest | around.brightest);
  }

 private:
  /// In the order of `neighbourhood`, unrolled so that the loop around it vectorises.
  static void for_neighbours(auto visit) {
#pragma GCC unroll 9
    for (int i = 0; i < 9; ++i) {
      if (i != 4) visit(i / 3, i % 3);
    }
  }
};

template <class Work>
void test_tile(span_task const& task, span pixels, std::uint8_t* candidates, std::uint8_t* found) {
  tile<Work> const a{task, pair_side::a, pixels};
  tile<Work> const b{task, pair_side::b, pixels};
  std::array<tile_row<int>, 3> flat_in_both{};
  for (int y = 0; y < 3; ++y) {
    for (int x = 0; x < tile_columns; ++x)
      flat_in_both[y][x + 1] = a.is_in_flat_area(x, y) & b.is_in_flat_area(x, y);
  }
  tile_row<int> in_either;
  for (int x = 0; x < tile_columns; ++x)
    in_either[x] = a.is_anti_aliased(x + 1, flat_in_both) | b.is_anti_aliased(x + 1, flat_in_both);
  for (int i = 0; i < pixels.count; ++i) found[i] |= candidates[i] & in_either[i];
  std::fill_n(candidates, pixels.count, 0);
}

/// Decides the candidates that lie close together, and leaves the others.
template <class Work>
void test_crowds(span_task const& task, span pixels, std::uint8_t* candidates,
                 std::uint8_t* found) {
  // A tile takes as long as this many pixels, one by one.
  constexpr int crowd = 24;
  auto const& rows = task.rows;
  if (rows.width < crowd + 2 * reach) return;
  for (int done = 0, count = 0; done < pixels.count; done += count) {
    auto const place = rows.place_of(rows.index_of(pixels.start) + done);
    auto const inner = rows.width - reach - place.x;
    count = 1;
    if (place.x < reach || inner <= 0) continue;
    count = static_cast<int>(std::min<std::int64_t>({tile_pixels, inner, pixels.count - done}));
    if (place.y >= reach && place.y < rows.height - reach &&
        std::accumulate(candidates + done, candidates + done + count, std::uint8_t{0}) >= crowd) {
      test_tile<Work>(task, {place, count}, candidates + done, found + done);
    }
  }
}

}  // namespace

void find_anti_aliasing(span_task const& task, span pixels, std::uint8_t* candidates,
                        std::uint8_t* found) {
  with_work_type(task.work, [&]<class Work>(Work) {
    // Floats that differ can be one colour, since those out of range are clamped.
    if constexpr (std::is_integral_v<Work>)
      compiled_for<&test_crowds<Work>>(task.set)(task, pixels, candidates, found);
    bool const bytes = sizeof(Work) == 1 && byte_image::suits(task.rows);
    (bytes ? test_each<byte_image> : test_each<colour_image<Work>>)(task.rows, pixels, candidates,
                                                                    found);
  });
}

}  // namespace pxcmp::cpu
