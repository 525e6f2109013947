#include "cpu/survey_span.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/interleaved_span.hpp"

namespace pxcmp::cpu {
namespace {

/// Distances are never negative or NaN, so their bits order them, and integer maxima vectorise.
std::int64_t ordered_bits(double gap) { return load<std::int64_t>(&gap); }

std::int64_t count_nans(paired_rows const& rows, sample_cell cell, span pixels,
                        double const* samples) {
  std::int64_t count = 0;
  if (cell.is_one_pixel() && !is_near_ignored(rows, rows.index_of(pixels.start), pixels.count)) {
    for (int i = 0; i < pixels.count; ++i) count += is_nan(samples[i]) ? 1 : 0;
    return count;
  }
  span_array<double, std::uint8_t> flags;
  for (int i = 0; i < pixels.count; ++i) flags[i] = is_nan(samples[i]) ? 1 : 0;
  for_flagged(rows, pixels, flags.data(), [&](int /*i*/, point place) {
    count += !rows.ignores(rows.index_of(place)) && rows.leads_cell(cell, place) ? 1 : 0;
  });
  return count;
}

void survey(span_task const& task, span pixels, float_figures& figures) {
  auto const& rows = task.rows;
  span_pair<double> samples{task, pixels};
  std::int64_t most = 0;
  for (std::int32_t c = 0; c < rows.channel_count; ++c) {
    auto const [a, b] = samples.read(c);
    figures.nan_a += count_nans(rows, rows.channels[c].cell, pixels, a);
    figures.nan_b += count_nans(rows, rows.channels[c].cell, pixels, b);
    for (int i = 0; i < pixels.count; ++i) {
      auto const gap = std::fabs(a[i] - b[i]);
      most = std::max(most, ordered_bits(is_finite_gap(gap) ? gap : 0));
    }
  }
  figures.offer_finite(load<double>(&most));
}

/// Sets a mark as wide as a sample, which vectorises best, for each change. Returns whether any.
template <bool Steps>
bool mark_changes(channel_tolerance const tolerance, double const* __restrict a,
                  double const* __restrict b, int count, std::int64_t* __restrict marks,
                  float_figures& figures) {
  std::int64_t any = 0;
  std::int64_t most = 0;
  for (int i = 0; i < count; ++i) {
    auto const gap = distance(a[i], b[i]);
    most = std::max(most, ordered_bits(relative_gap(a[i], gap)));
    marks[i] = tolerance.is_change<Steps>(a[i], b[i], gap) ? 1 : 0;
    any |= marks[i];
  }
  figures.offer_relative(load<double>(&most));
  return any != 0;
}

template <bool Steps>
bool flag_changes(span_task const& task, span pixels, std::uint8_t* __restrict flags,
                  float_figures& figures) {
  auto const& rows = task.rows;
  span_pair<double> samples{task, pixels};
  span_array<double, std::int64_t> marks;
  bool any = false;
  std::fill_n(flags, pixels.count, 0);
  if (!task.interleaved || samples.is_masked()) {
    for (std::int32_t c = 0; c < rows.channel_count; ++c) {
      auto const [a, b] = samples.read(c);
      if (!mark_changes<Steps>(rows.tolerance_of(c), a, b, pixels.count, marks.data(), figures))
        continue;
      any = true;
      for (int i = 0; i < pixels.count; ++i) flags[i] |= static_cast<std::uint8_t>(marks[i]);
    }
    return any;
  }
  int const channels = rows.channel_count;
  for_interleaved<double>(task, pixels, [&](double const* a, double const* b, int done, int count) {
    if (!mark_changes<Steps>(rows.tolerance_of(0), a, b, count * channels, marks.data(), figures))
      return;
    any = true;
    span_array<double, std::uint8_t> narrow;
    for (int i = 0; i < count * channels; ++i) narrow[i] = static_cast<std::uint8_t>(marks[i]);
    fold_channels(narrow, channels, count, flags + done);
  });
  return any;
}

template <class Stored>
std::optional<std::int64_t> count_if_equal(std::byte const* a, std::byte const* b,
                                           std::int64_t bytes) {
  // Pieces let it stop soon after a difference, and keep each count within a narrow lane.
  constexpr std::int64_t piece = 4096;
  using bits = bits_of<Stored>;
  std::int64_t nans = 0;
  for (std::int64_t start = 0; start < bytes; start += piece) {
    auto const count = std::min(piece, bytes - start) / std::int64_t{sizeof(Stored)};
    bits differing = 0;
    bits found = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      auto const offset = start + i * std::int64_t{sizeof(Stored)};
      differing |= load<bits>(a + offset) ^ load<bits>(b + offset);
      found += is_nan(load<Stored>(a + offset)) ? 1 : 0;
    }
    if (differing != 0) return std::nullopt;
    nans += static_cast<std::int64_t>(found);
  }
  return nans;
}

}  // namespace

void survey_non_finite(span_task const& task, span pixels, float_figures& figures) {
  compiled_for<&survey>(task.set)(task, pixels, figures);
}

bool flag_relative_changes(span_task const& task, span pixels, std::uint8_t* flags,
                           float_figures& figures) {
  auto* const flag = task.rows.ulps > 0 ? compiled_for<&flag_changes<true>>(task.set)
                                        : compiled_for<&flag_changes<false>>(task.set);
  return flag(task, pixels, flags, figures);
}

std::optional<std::int64_t> nans_if_equal(instruction_set set, sample_type type, std::byte const* a,
                                          std::byte const* b, std::int64_t bytes) {
  auto* const count = type == sample_type::f16   ? compiled_for<&count_if_equal<half_bits>>(set)
                      : type == sample_type::f32 ? compiled_for<&count_if_equal<float>>(set)
                                                 : compiled_for<&count_if_equal<double>>(set);
  return count(a, b, bytes);
}

}  // namespace pxcmp::cpu
