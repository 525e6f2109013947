// Compares two files, of any format that pxcmp reads.

#include <iostream>

#include <pxcmp/compare.hpp>

int main(int count, char** words) {
  if (count != 3) return 2;
  try {
    pxcmp::comparator comparator;
    auto const result = comparator.compare_files(words[1], words[2], {.ignore_alpha = true});
    if (result.first) std::cout << "first at " << result.first->x << ',' << result.first->y << '\n';
    return result.passed() ? 0 : 1;
  } catch (pxcmp::error const& failure) {
    std::cerr << failure.what() << '\n';
    return 2;
  }
}
