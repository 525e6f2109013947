#include "io/png/unfilter.hpp"

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

namespace pxcmp::io::png {
namespace {

using bytes = std::vector<std::uint8_t>;

/// Runs `unfilter` with no more slack than it is promised, and returns the rows without it.
bytes restored(unfilter_function* unfilter, bytes const& in, bytes above, int pixel_bytes,
               bool swap_pairs) {
  auto const row_bytes = std::ssize(above);
  auto const count = std::ssize(in) / (row_bytes + 1);
  auto const room = (count + row_group - 1) / row_group * row_group;
  auto const slack = row_slack(pixel_bytes);
  bytes padded(room * (row_bytes + 1) + 2 * slack, 0xa5);
  std::copy(in.begin(), in.end(), padded.begin() + slack);
  above.resize(row_bytes + slack, 0xa5);
  bytes out(room * (row_bytes + slack));
  unfilter({padded.data() + slack, above.data(), out.data(), row_bytes + slack, row_bytes, count,
            pixel_bytes, swap_pairs});
  bytes rows;
  for (std::ptrdiff_t y = 0; y < count; ++y) {
    auto const row = out.begin() + y * (row_bytes + slack);
    rows.insert(rows.end(), row, row + row_bytes);
  }
  return rows;
}

void check_all_versions(bytes const& in, bytes const& above, int pixel_bytes, bool swap_pairs) {
  auto const expected = restored(unfilter_portable, in, above, pixel_bytes, swap_pairs);
  for (auto const set : cpu::usable_instruction_sets()) {
    CHECK((restored(unfilter_for(set), in, above, pixel_bytes, swap_pairs) == expected));
  }
}

bytes noise(std::size_t size, std::mt19937& random) {
  bytes values(size);
  for (auto& value : values) value = random();
  return values;
}

TEST_CASE("every vector version agrees with the portable one at every width and mix of filters") {
  std::mt19937 random{4};
  for (auto const& kind : {std::pair{1, false},
                           {2, false},
                           {3, false},
                           {4, false},
                           {2, true},
                           {4, true},
                           {6, true},
                           {8, true}}) {
    for (int width = 1; width <= 70; ++width) {
      // Each bit allows one filter.
      for (unsigned const allowed : {0b00101, 0b00111, 0b10000, 0b11111}) {
        CAPTURE(kind.first);
        CAPTURE(width);
        std::size_t const row_bytes = width * kind.first;
        auto in = noise((1 + random() % 40) * (row_bytes + 1), random);
        for (std::size_t at = 0; at < in.size(); at += row_bytes + 1) {
          for (in[at] %= 5; (allowed >> in[at] & 1) == 0;) in[at] = random() % 5;
        }
        check_all_versions(in, noise(row_bytes, random), kind.first, kind.second);
      }
    }
  }
}

}  // namespace
}  // namespace pxcmp::io::png
