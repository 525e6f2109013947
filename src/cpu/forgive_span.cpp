#include "cpu/forgive_span.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/appearance_rule.hpp"
#include "cpu/colour_span.hpp"
#include "cpu/find_anti_aliasing.hpp"

namespace pxcmp::cpu {
namespace {

/// Sets `forgiven` for the pixels that look alike, skipping batches with no flag.
template <class Work>
void find_alike(span_task const& task, span pixels, std::uint8_t const* flags,
                std::uint8_t* forgiven) {
  constexpr int batch = colour_batch::size;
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

/// `is_forgiven`, one test at a time over the whole span.
template <class Work>
void forgive(span_task const& task, span pixels, std::uint8_t* flags) {
  auto const& rows = task.rows;
  span_array<Work, std::uint8_t> forgiven{};
  if (rows.look.is_perceptual()) find_alike<Work>(task, pixels, flags, forgiven.data());
  span_array<Work, std::uint8_t> chosen;
  if (rows.look.forgive_anti_aliasing) {
    for (int i = 0; i < pixels.count; ++i) chosen[i] = flags[i] & ~forgiven[i];
    find_anti_aliasing(task, pixels, chosen.data(), forgiven.data());
  }
  if (!std::is_integral_v<Work> || rows.channel_count > rows.look.visible_channels()) {
    for (int i = 0; i < pixels.count; ++i) chosen[i] = flags[i] & forgiven[i];
    for_flagged(rows, pixels, chosen.data(), [&](int i, point place) {
      forgiven[i] = differs_beyond_looks<Work>(rows, place) ? 0 : 1;
    });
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
