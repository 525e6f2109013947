// The fast way through alike, interleaved samples: see cells.cuh and `packed_runs`.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "gpu/cells.cuh"

namespace pxcmp::gpu {

/// The distances within a group, and a bit for each sample whose distance is a change.
template <class Work>
struct group_distances {
  distances<Work> all;
  std::uint64_t changed = 0;
};

struct group {
  std::uint32_t words[group_words];

  /// Each byte is read once, so it is the first to leave the caches.
  __device__ static group load_aligned(std::byte const* address) {
    group loaded;
#pragma unroll
    for (int i = 0; i < group_words / 4; ++i) {
      auto const part = __ldcs(reinterpret_cast<uint4 const*>(address) + i);
      loaded.words[4 * i] = part.x;
      loaded.words[4 * i + 1] = part.y;
      loaded.words[4 * i + 2] = part.z;
      loaded.words[4 * i + 3] = part.w;
    }
    return loaded;
  }

  /// Shifts aligned words into place. The ends go byte by byte, so nothing beyond them is read.
  __device__ static group load_unaligned(std::byte const* address) {
    auto const excess = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address) % 4);
    auto const* const aligned = reinterpret_cast<std::uint32_t const*>(address - excess);
    group loaded;
    loaded.words[0] = load<std::uint32_t>(address);
#pragma unroll
    for (int i = 1; i < group_words - 1; ++i) {
      loaded.words[i] = __funnelshift_r(aligned[i], aligned[i + 1], 8 * excess);
    }
    loaded.words[group_words - 1] = load<std::uint32_t>(address + group_bytes - 4);
    return loaded;
  }

  template <class Stored>
  __device__ Stored sample(int position) const {
    if constexpr (sizeof(Stored) < 4) {
      constexpr int per_word = 4 / sizeof(Stored);
      return static_cast<Stored>(words[position / per_word] >>
                                 position % per_word * 8 * sizeof(Stored));
    } else {
      return load<Stored>(words + position * sizeof(Stored) / 4);
    }
  }
};

template <class Stored, class Work>
__device__ group_distances<Work> measure_group(group const& a, group const& b, double tolerance) {
  group_distances<Work> found;
  auto const limit = threshold<Work>(tolerance);
#pragma unroll
  for (int i = 0; i < group_bytes / sizeof(Stored); ++i) {
    auto const gap = distance<Work>(value_of(a.sample<Stored>(i)), value_of(b.sample<Stored>(i)));
    found.all.add(gap);
    if (gap > limit) found.changed |= std::uint64_t{1} << i;
  }
  return found;
}

/// Bytes go four to an instruction. One at a time, arithmetic would be the limit, not memory.
template <>
__device__ inline group_distances<std::uint32_t> measure_group<std::uint8_t, std::uint32_t>(
    group const& a, group const& b, double tolerance) {
  constexpr std::uint32_t each_byte = 0x0101'0101;
  std::uint32_t const limits = threshold<std::uint8_t>(tolerance) * each_byte;
  std::uint32_t sum = 0;
  std::uint32_t squares = 0;
  std::uint32_t peaks = 0;  // In the high byte of each half.
  std::uint64_t changed = 0;
#pragma unroll
  for (int i = 0; i < group_words; ++i) {
    auto const gaps = __vabsdiffu4(a.words[i], b.words[i]);
    sum = __dp4a(gaps, each_byte, sum);
    squares = __dp4a(gaps, gaps, squares);
    peaks = __vmaxu2(peaks, __vmaxu2(gaps, gaps << 8));
    // Each byte is 1 or 0, so weighting them 1, 2, 4 and 8 packs them as bits.
    changed |= std::uint64_t{__dp4a(__vsetgtu4(gaps, limits), 0x0804'0201U, 0U)} << 4 * i;
  }
  return {{max(peaks >> 24, peaks >> 8 & 0xff), sum, squares}, changed};
}

/// `measure_group` for floats under a relative rule. It adds the largest relative distance.
template <class Stored>
__device__ group_distances<double> measure_relative_group(group const& a, group const& b,
                                                          scan_rule const& rule,
                                                          float_figures& figures) {
  using bits = bits_of<Stored>;
  constexpr std::uint64_t any_steps = std::numeric_limits<bits>::max();
  auto const ulps = static_cast<std::uint64_t>(rule.ulps);
  auto const most_steps = static_cast<bits>(ulps < any_steps ? ulps : any_steps);
  group_distances<double> found;
  // The largest relative distance so far, as a fraction: a group then needs one division.
  double worst_gap = 0;
  double worst_size = 1;
#pragma unroll
  for (int i = 0; i < group_bytes / sizeof(Stored); ++i) {
    double const one = value_of(a.sample<Stored>(i));
    auto const gap = distance<double>(one, value_of(b.sample<Stored>(i)));
    found.all.add(gap);
    bool const too_many_steps = steps_between(a.sample<bits>(i), b.sample<bits>(i)) > most_steps;
    if (is_relative_change(rule, one, gap, too_many_steps)) found.changed |= std::uint64_t{1} << i;
    if constexpr (std::is_same_v<Stored, double>) {
      // Products of doubles could overflow.
      if (gap > 0) figures.offer_relative(relative_gap(one, gap));
    } else if (is_finite_gap(gap) && gap * worst_size > worst_gap * std::fabs(one)) {
      worst_gap = gap;
      worst_size = std::fabs(one);
    }
  }
  if (worst_gap > 0) figures.offer_relative(relative_gap(worst_size, worst_gap));
  return found;
}

template <class Stored>
__device__ int count_nans(group const& samples) {
  int count = 0;
  if constexpr (is_stored_float<Stored>) {
#pragma unroll
    for (int i = 0; i < group_bytes / sizeof(Stored); ++i) {
      if (is_nan(samples.sample<Stored>(i))) ++count;
    }
  }
  return count;
}

/// For a group with an infinite distance: adds the NaNs of `b`, and the largest finite distance.
template <class Stored>
__device__ void add_non_finite(group const& a, group const& b, float_figures& figures) {
#pragma unroll
  for (int i = 0; i < group_bytes / sizeof(Stored); ++i) {
    double const one = value_of(a.sample<Stored>(i));
    double const gap = std::fabs(one - value_of(b.sample<Stored>(i)));
    if (is_finite_gap(gap)) figures.offer_finite(gap);
  }
  figures.nan_b += count_nans<Stored>(b);
}

/// Kept out of line: it is rare, and would crowd the fast path's registers.
template <class Work>
__device__ __noinline__ tally<Work> tally_pixels(scan_arguments const& arguments,
                                                 std::int64_t index, int count) {
  tally<Work> counts;
#pragma unroll 1
  for (int i = 0; i < count; ++i) pixel_cells<Work>{arguments}.add_pixel(index + i, counts);
  return counts;
}

/// One group of `packed_runs` each. `Relative` is apart so as not to slow the usual rule.
template <class Stored, bool Relative = false>
struct group_cells {
  using work = std::conditional_t<holds<std::uint32_t, Stored>, std::uint32_t, double>;

  scan_arguments const& arguments;

  __host__ __device__ static std::int64_t count(scan_arguments const& arguments) {
    return arguments.packed.runs * arguments.packed.run_groups;
  }
  __device__ std::int64_t start(std::int64_t cell) const { return index_of(locate(cell)); }

  __device__ void add(std::int64_t cell, tally<work>& counts) const {
    auto const& packed = arguments.packed;
    auto const place = locate(cell);
    auto const left = packed.run_pixels - place.x * packed.group_pixels;
    if (left >= packed.read_pixels && add_whole(place, counts)) return;
    int const pixels = left < packed.group_pixels ? left : packed.group_pixels;
    counts.merge(tally_pixels<work>(arguments, index_of(place), pixels));
  }

 private:
  /// The group's number in its run, and the run's.
  __device__ point locate(std::int64_t cell) const {
    if (arguments.packed.runs == 1) return {cell, 0};
    return divide(cell, arguments.packed.run_groups);
  }

  __device__ std::int64_t index_of(point place) const {
    return arguments.rows.top * arguments.rows.width + place.y * arguments.packed.run_pixels +
           place.x * arguments.packed.group_pixels;
  }

  /// Returns false, having added nothing, if a mask covers part of a group that is not simply
  /// equal.
  __device__ bool add_whole(point place, tally<work>& counts) const {
    auto const& packed = arguments.packed;
    auto const* const from_a = packed.a + place.y * packed.stride_a + place.x * packed.group_step;
    auto const* const from_b = packed.b + place.y * packed.stride_b + place.x * packed.group_step;
    group a;
    group b;
    if (packed.is_aligned) {
      a = group::load_aligned(from_a);
      b = group::load_aligned(from_b);
    } else {
      a = group::load_unaligned(from_a);
      b = group::load_unaligned(from_b);
    }
    std::uint32_t differing = 0;
#pragma unroll
    for (int i = 0; i < group_words; ++i) {
      a.words[i] &= packed.compared[i];
      b.words[i] &= packed.compared[i];
      differing |= a.words[i] ^ b.words[i];
    }
    int const nans = count_nans<Stored>(a);
    if (differing == 0 && nans == 0) return true;

    auto const index = index_of(place);
    if (auto const ignored = arguments.rows.ignored_bits(index, packed.group_pixels);
        ignored != 0) {
      return __popcll(ignored) == packed.group_pixels;
    }
    group_distances<work> found;
    if constexpr (Relative) {
      found = measure_relative_group<Stored>(a, b, arguments.rows, counts);
    } else {
      found = measure_group<Stored, work>(a, b, arguments.rows.tolerance);
    }
    counts.add_distances(found.all, index);
    if constexpr (is_stored_float<Stored>) {
      counts.nan_a += nans;
      if (is_finite_gap(found.all.peak)) {
        // So each NaN has a NaN for its partner.
        counts.nan_b += nans;
        counts.offer_finite(found.all.peak);
      } else {
        add_non_finite<Stored>(a, b, counts);
      }
    } else if constexpr (std::is_floating_point_v<work>) {
      counts.offer_finite(found.all.peak);
    }
    if (found.changed != 0) add_changes(found.changed, index, counts);
    return true;
  }

  __device__ void add_changes(std::uint64_t samples, std::int64_t index,
                              tally<work>& counts) const {
    auto const& packed = arguments.packed;
    // Adding a pixel's low bits to a field of ones carries into its top bit if any of them is set.
    auto const tops = packed.pixel_starts << (packed.pixel_samples - 1);
    auto const lows = tops - packed.pixel_starts;
    auto pixels = (((samples & lows) + lows) | samples) & tops;
    auto const pixel_at = [&](int bit) { return __popcll(tops & ((std::uint64_t{1} << bit) - 1)); };

    while (pixels != 0) {
      int const first = pixel_at(__ffsll(static_cast<long long>(pixels)) - 1);
      auto const place = arguments.rows.place_of(index + first);
      // A group may run on into later rows.
      auto in_row = pixels;
      if (auto const row_end = first + arguments.rows.width - place.x;
          row_end < packed.group_pixels) {
        in_row &= (std::uint64_t{1} << row_end * packed.pixel_samples) - 1;
      }
      int const last = pixel_at(63 - __clzll(static_cast<long long>(in_row)));
      counts.add_changes(__popcll(in_row), index + first,
                         bounds::between(place, {place.x + last - first, place.y}));
      pixels ^= in_row;
    }
  }
};

}  // namespace pxcmp::gpu
