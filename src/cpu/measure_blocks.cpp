#include "cpu/measure_blocks.hpp"

#include <algorithm>
#include <utility>

#include "core/block_rule.hpp"
#include "cpu/span.hpp"
#include "pxcmp/options.hpp"

namespace pxcmp::cpu {
namespace {

template <class Work>
using block_sum = decltype(signed_difference(Work{}, Work{}));

/// The tallest column of bytes fits 16 bits, and narrow lanes make faster loops.
template <class Work>
using column_sum = std::conditional_t<sizeof(Work) == 1, std::int16_t, block_sum<Work>>;
static_assert(compare_options::max_block * 255 <= INT16_MAX);

/// One channel's signed differences, summed down some columns.
template <class Work>
class column_sums {
 public:
  explicit column_sums(int count) : count_{count} {}

  void add_row(std::array<Work const*, 2> const& samples) {
    auto const* __restrict const a = samples[0];
    auto const* __restrict const b = samples[1];
    int const count = count_;
    if (std::exchange(is_empty_, false)) std::fill_n(sums_.data(), count, 0);
    for (int i = 0; i < count; ++i) {
      sums_[i] = static_cast<column_sum<Work>>(sums_[i] + signed_difference(a[i], b[i]));
    }
  }

  /// Adds each `side` columns, `weight` times, to their block.
  void add_to(block_sum<Work>* blocks, int side, int weight) const {
    if (is_empty_) return;
    // The usual sides, of luma and of chroma, vectorise as constants.
    if (side == 4) return add_blocks(blocks, std::integral_constant<int, 4>{}, weight);
    if (side == 8) return add_blocks(blocks, std::integral_constant<int, 8>{}, weight);
    add_blocks(blocks, side, weight);
  }

 private:
  void add_blocks(block_sum<Work>* __restrict blocks, auto side, int weight) const {
    auto const sum = [this](int first, int count) {
      block_sum<Work> total = 0;
      for (int i = 0; i < count; ++i) total += sums_[first + i];
      return total;
    };
    int const whole = count_ / side;
    for (int i = 0; i < whole; ++i) blocks[i] += weight * sum(i * side, side);
    if (count_ % side != 0) blocks[whole] += weight * sum(whole * side, count_ % side);
  }

  span_array<Work, column_sum<Work>> sums_;
  int count_;
  bool is_empty_ = true;
};

/// Adds one channel's signed differences to the blocks of `pixels`, as far down as row `bottom`.
template <class Work>
void sum_blocks(span_task const& task, int channel, span pixels, std::int64_t bottom,
                block_sum<Work>* blocks) {
  int const side = task.rows.block;
  column_sums<Work> whole{pixels.count};
  column_sums<Work> halved{pixels.count / 2};
  for (; pixels.start.y < bottom; ++pixels.start.y) {
    span_pair<Work> samples{task, pixels};
    if (side % 2 == 0 && pixels.count % 2 == 0 && samples.is_halved(channel)) {
      halved.add_row(samples.read_halved(channel));
    } else {
      whole.add_row(samples.read(channel));
    }
  }
  whole.add_to(blocks, side, 1);
  halved.add_to(blocks, side / 2, 2);
}

void mark(paired_rows const& rows, block const& changed, std::uint8_t* marks) {
  for (auto y = changed.start.y; y < changed.end.y; ++y) {
    for (auto x = changed.start.x; x < changed.end.x; ++x) {
      marks[(y - rows.top) * rows.width + x] = rows.ignores(rows.index_of({x, y})) ? 0 : 1;
    }
  }
}

template <class Work>
void measure(span_task const& task, std::int64_t top, scan_result& result) {
  auto const& rows = task.rows;
  // Whole blocks, and a multiple of 4 columns for the sake of subsampled planes.
  int const side = rows.block;
  int const max_columns = span_pixels<Work> / (4 * side) * (4 * side);
  auto const bottom = std::min(top + side, rows.height);
  for (std::int64_t left = 0; left < rows.width; left += max_columns) {
    span const pixels{{left, top},
                      static_cast<int>(std::min<std::int64_t>(max_columns, rows.width - left))};
    int const blocks = (pixels.count + side - 1) / side;
    span_array<Work, double> largest;
    std::fill_n(largest.data(), blocks, 0);
    for (std::int32_t c = 0; c < rows.channel_count; ++c) {
      span_array<Work, block_sum<Work>> sums;
      std::fill_n(sums.data(), blocks, 0);
      sum_blocks<Work>(task, c, pixels, bottom, sums.data());
      for (int i = 0; i < blocks; ++i)
        largest[i] = std::max(largest[i], distance<double>(sums[i], 0));
    }
    // Most blocks are neither changed nor the worst so far, which shows without a division.
    auto const least_area =
        rows.ignored == nullptr ? static_cast<double>((bottom - top) * side) : 1;
    for (int i = 0; i < blocks; ++i) {
      if (largest[i] == 0) continue;
      result.differs = true;
      bool const is_whole = (i + 1) * side <= pixels.count;
      if (is_whole && largest[i] < least_area * std::min(rows.tolerance, result.counts.peak))
        continue;
      block const each{rows, {left + i * side, top}};
      if (each.add_to(result.counts, rows, largest[i]) && task.marks != nullptr)
        mark(rows, each, task.marks);
    }
  }
}

}  // namespace

void measure_blocks(span_task const& task, std::int64_t top, scan_result& result) {
  with_work_type(task.work, [&]<class Work>(Work) {
    compiled_for<&measure<Work>>(task.set)(task, top, result);
  });
}

}  // namespace pxcmp::cpu
