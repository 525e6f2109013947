// Compares two images in memory.

#include <cstdint>
#include <iostream>
#include <vector>

#include <pxcmp/compare.hpp>

int main() {
  std::vector<std::uint8_t> before(640 * 360 * 3, 200);
  std::vector<std::uint8_t> after = before;
  after[3 * (640 * 20 + 10) + 1] = 190;

  auto const result =
      pxcmp::compare({before.data(), {640, 360}, pxcmp::rgb8},
                     {after.data(), {640, 360}, pxcmp::rgb8}, {.tolerance = pxcmp::percent(2)});
  std::cout << *result.changed << " changed, in " << result.first->channel << '\n';
}
