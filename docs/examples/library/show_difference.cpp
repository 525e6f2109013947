// Draws the difference of two files, and counts its regions.

#include <iostream>

#include <pxcmp/picture.hpp>

int main(int count, char** words) {
  if (count != 3) return 2;
  try {
    pxcmp::comparator tool;
    auto const result = pxcmp::compare_and_show(tool, words[1], words[2], {.path = "diff.png"});
    if (result.regions) std::cout << "regions: " << result.regions->size() << '\n';
    return result.passed() ? 0 : 1;
  } catch (pxcmp::error const& failure) {
    std::cerr << failure.what() << '\n';
    return 2;
  }
}
