#include "cpu/forgive_span.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/appearance_rule.hpp"

namespace pxcmp::cpu {
namespace {

/// Colours are converted this many at a time, and not at all where none of them differs.
constexpr int batch = 32;

/// Floats alone, so that the loop over them takes the widest vectors.
struct colour_batch {
  std::array<std::array<float, batch>, 4> channels;

  [[nodiscard]] colour at(int i) const {
    return {channels[0][i], channels[1][i], channels[2][i], channels[3][i]};
  }
  [[nodiscard]] bool is_opaque() const {
    return std::count(channels[3].begin(), channels[3].end(), 1.0F) == batch;
  }
};

/// One image's red, green, blue and alpha over a span.
template <class Work>
class colour_span {
 public:
  colour_span(span_task const& task, pair_side side, span pixels) {
    auto const& rows = task.rows;
    auto const& look = rows.look;
    for (int c = 0; c < look.visible_channels(); ++c) {
      auto& own = channels_[c < look.colour_channels ? c : 3];
      auto const* const samples = read_span(task, rows.channels[c].of(side), pixels, own);
      std::memmove(own.data(), samples, pixels.count * sizeof(Work));
    }
    auto const whole_batches = (pixels.count + batch - 1) / batch * batch;
    if (look.colour_channels == 1) channels_[1] = channels_[2] = channels_[0];
    if (!look.has_alpha)
      std::fill_n(channels_[3].data(), pixels.count, static_cast<Work>(look.full_range));
    for (auto& own : channels_)
      std::fill(&own[pixels.count - 1] + 1, own.data() + whole_batches, own[0]);
  }

  [[nodiscard]] colour_batch batch_at(appearance const& look, int start) const {
    colour_batch colours;
    for (int c = 0; c < 4; ++c) {
      for (int i = 0; i < batch; ++i) colours.channels[c][i] = look.unit(channels_[c][start + i]);
    }
    return colours;
  }

 private:
  std::array<span_array<Work>, 4> channels_;
};

/// Sets `forgiven` for the pixels that look alike, skipping batches with no flag.
template <class Work>
void find_alike(span_task const& task, span pixels, std::uint8_t const* flags,
                std::uint8_t* forgiven) {
  auto const look = task.rows.look;
  colour_span<Work> const a{task, pair_side::a, pixels};
  colour_span<Work> const b{task, pair_side::b, pixels};
  for (int start = 0; start < pixels.count; start += batch) {
    if (std::memchr(flags + start, 1, std::min(batch, pixels.count - start)) == nullptr) continue;
    std::array<int, batch> alike;
    alike.fill(1);
    auto const one = a.batch_at(look, start);
    auto const other = b.batch_at(look, start);
    // As `hyab` does: on white, and on black too if that could differ.
    int const darkest = one.is_opaque() && other.is_opaque() ? 1 : 0;
    for (int background = 1; background >= darkest; --background) {
      for (int i = 0; i < batch; ++i) {
        alike[i] &=
            look.is_close(hyab_over(one.at(i), other.at(i), static_cast<float>(background)));
      }
    }
    std::copy(alike.begin(), alike.end(), forgiven + start);
  }
}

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

/// Calls `visit` with the position and place of each flagged pixel that `wanted` accepts.
template <class Wanted, class Visit>
void for_flagged(paired_rows const& rows, span pixels, Wanted wanted, Visit visit) {
  span_array<std::uint8_t> chosen;
  for (int i = 0; i < pixels.count; ++i) chosen[i] = wanted(i) ? 1 : 0;
  auto place = pixels.start;
  for (int i = 0; i < pixels.count; ++i, ++place.x) {
    if (chosen[i] == 0) {
      auto const* const next = std::memchr(&chosen[i], 1, pixels.count - i);
      if (next == nullptr) return;
      auto const gap = static_cast<int>(static_cast<std::uint8_t const*>(next) - &chosen[i]);
      i += gap;
      place.x += gap;
    }
    if (place.x >= rows.width) place = rows.place_of(rows.index_of(place));
    visit(i, place);
  }
}

template <class Image>
[[gnu::noinline]] void find_anti_aliasing(paired_rows const& rows, span pixels,
                                          std::uint8_t const* flags, std::uint8_t* forgiven) {
  Image const a{rows, pair_side::a};
  Image const b{rows, pair_side::b};
  for_flagged(
      rows, pixels, [&](int i) { return flags[i] > forgiven[i]; },
      [&](int i, point place) { forgiven[i] = is_anti_aliased_in_either(a, b, place) ? 1 : 0; });
}

/// `is_forgiven`, one test at a time over the whole span.
template <class Work>
void forgive(span_task const& task, span pixels, std::uint8_t* flags) {
  auto const& rows = task.rows;
  span_array<Work, std::uint8_t> forgiven{};
  if (rows.look.is_perceptual()) find_alike<Work>(task, pixels, flags, forgiven.data());
  if (rows.look.forgive_anti_aliasing) {
    bool const bytes = sizeof(Work) == 1 && byte_image::suits(rows);
    (bytes ? find_anti_aliasing<byte_image>
           : find_anti_aliasing<colour_image<Work>>)(rows, pixels, flags, forgiven.data());
  }
  if (!std::is_integral_v<Work> || rows.channel_count > rows.look.visible_channels()) {
    for_flagged(
        rows, pixels, [&](int i) { return (flags[i] & forgiven[i]) != 0; },
        [&](int i, point place) { forgiven[i] = differs_beyond_looks<Work>(rows, place) ? 0 : 1; });
  }
  for (int i = 0; i < pixels.count; ++i) flags[i] &= ~forgiven[i];
}

}  // namespace

void forgive_span(span_task const& task, span pixels, std::uint8_t* flags) {
  with_work_type(task.work, [&]<class Work>(Work) {
    compiled_for<&forgive<Work>>(task.set)(task, pixels, flags);
  });
}

}  // namespace pxcmp::cpu
