// A reader that does what its file's name says, for the tests of `open_isolated`.

#include <algorithm>
#include <cstdlib>
#include <new>

#include <unistd.h>

#include "core/module.hpp"
#include "io/parts/single_frame.hpp"
#include "io/parts/strips.hpp"

namespace pxcmp::io {
namespace {

/// Each row holds its number. The frame's origin is the number of the process.
frame numbered_rows() {
  frame image{{.size = {1000, 999}, .layout = layout_of(grey8), .origin = {getpid(), 0}}};
  image.header.tags.colour.set_profile(std::as_bytes(std::span{"profile"}));
  image.pixels = blank_frame(image.header);
  for (int y = 0; y < 999; ++y) std::fill_n(row_to_fill(image.pixels, y), 1000, y % 256);
  return image;
}

std::unique_ptr<source> open_faulty(open_request const& request) {
  auto const& name = request.file->name();
  if (name == "crash") std::abort();
  if (name == "hang") pause();
  if (name == "exhaust") throw std::bad_alloc{};
  if (name == "refuse") request.file->fail("its decoder crashed");
  return std::make_unique<single_frame>(numbered_rows, "");
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_faulty)
