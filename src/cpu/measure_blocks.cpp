#include "cpu/measure_blocks.hpp"

#include <algorithm>
#include <numeric>

#include "core/block_rule.hpp"
#include "cpu/span.hpp"

namespace pxcmp::cpu {
namespace {

template <class Work>
using column_sums = span_array<Work, decltype(signed_difference(Work{}, Work{}))>;

/// One channel's signed differences, summed down the columns of `pixels` as far as row `bottom`.
template <class Work>
void sum_columns(span_task const& task, int channel, span pixels, std::int64_t bottom,
                 column_sums<Work>& sums) {
  std::fill_n(sums.data(), pixels.count, 0);
  for (; pixels.start.y < bottom; ++pixels.start.y) {
    span_pair<Work> samples{task, pixels};
    auto const [a, b] = samples.read(channel);
    for (int i = 0; i < pixels.count; ++i) sums[i] += signed_difference(a[i], b[i]);
  }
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
      column_sums<Work> sums;
      sum_columns(task, c, pixels, bottom, sums);
      for (int i = 0; i < blocks; ++i) {
        auto const sum =
            std::accumulate(&sums[i * side], sums.data() + std::min((i + 1) * side, pixels.count),
                            typename column_sums<Work>::value_type{});
        largest[i] = std::max(largest[i], distance<double>(sum, 0));
      }
    }
    for (int i = 0; i < blocks; ++i) {
      if (largest[i] == 0) continue;
      result.differs = true;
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
