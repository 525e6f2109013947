#include "io/png/adam7.hpp"

#include <cstring>

namespace pxcmp::io::png {
namespace {

/// The pixels of one pass.
struct lattice {
  int left;
  int top;
  int step_x;
  int step_y;

  [[nodiscard]] extent size_in(extent image) const {
    return {(image.width - left + step_x - 1) / step_x, (image.height - top + step_y - 1) / step_y};
  }
};

constexpr std::array<lattice, 6> even_row_passes{
    {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}}};

constexpr extent odd_rows_of(extent image) { return {image.width, image.height / 2}; }

template <int Bytes>
void spread(std::byte const* in, std::int64_t count, std::byte* out, std::int64_t step) {
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(out + i * step * Bytes, in + i * Bytes, Bytes);
  }
}

/// By the size of a pixel, less one.
constexpr std::array spreaders{spread<1>, spread<2>, spread<3>, spread<4>,
                               spread<5>, spread<6>, spread<7>, spread<8>};

}  // namespace

std::uint64_t inflated_bytes(metadata const& image) {
  auto const bytes = [&](extent pass) -> std::uint64_t {
    return pass.width == 0 ? 0 : pass.height * (1 + image.stored_row_bytes(pass.width));
  };
  if (!image.interlaced) return bytes(image.size);
  auto total = bytes(odd_rows_of(image.size));
  for (auto const& pass : even_row_passes) total += bytes(pass.size_in(image.size));
  return total;
}

void adam7::start(pass_decoder& passes, extent size) {
  size_ = size;
  next_row_ = 0;
  auto const& layout = passes.pixels().layout();
  for (std::size_t i = 0; i < held_.size(); ++i) {
    auto const pass = even_row_passes[i].size_in(size);
    if (pass.pixels() == 0) continue;
    auto const whole = packed_strip(layout, pass.width, 0, pass.height, held_[i]);
    for (passes.start(pass); !passes.done();) {
      copy_rows(passes.read(scratch_), whole, layout, pass.width);
    }
  }
  passes.start(odd_rows_of(size));
}

strip adam7::read(pass_decoder& passes, byte_buffer& storage) {
  auto const odd_rows = passes.done() ? strip{} : passes.read(scratch_);
  auto const top = next_row_;
  next_row_ = passes.done() ? size_.height : 2 * odd_rows.bottom();
  auto const count = next_row_ - top;
  auto const pixel_bytes = passes.pixels().pixel_bytes();
  auto const stride = size_.width * pixel_bytes;
  auto* const out = storage.reset(count * stride).data();
  for (std::int64_t y = 0; y < count; y += 2) {
    assemble_even_row(top + y, pixel_bytes, out + y * stride);
  }
  for (std::int64_t y = 0; y < odd_rows.rows; ++y) {
    auto const& odd = odd_rows.planes.front();
    std::memcpy(out + (2 * y + 1) * stride, odd.data + y * odd.stride, stride);
  }
  if (next_row_ == size_.height) held_ = {};
  return {top, count, {{out, stride}}};
}

void adam7::assemble_even_row(std::int64_t y, int pixel_bytes, std::byte* out) const {
  for (std::size_t i = 0; i < held_.size(); ++i) {
    auto const& pass = even_row_passes[i];
    auto const width = pass.size_in(size_).width;
    if (y % pass.step_y != pass.top || width == 0) continue;
    spreaders[pixel_bytes - 1](held_[i].data() + y / pass.step_y * width * pixel_bytes, width,
                               out + pass.left * pixel_bytes, pass.step_x);
  }
}

}  // namespace pxcmp::io::png
