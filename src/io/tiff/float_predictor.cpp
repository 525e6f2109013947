#include "io/tiff/float_predictor.hpp"

#include <array>

namespace pxcmp::io::tiff {
namespace {

using std::uint8_t;

/// Each byte is stored as its difference from the one `Step` before.
template <int Step>
void sum_differences(uint8_t const* __restrict in, std::size_t count, uint8_t* __restrict out) {
  std::array<uint8_t, Step> sums{};
  for (std::size_t i = 0; i < count; i += Step) {
    for (int k = 0; k < Step; ++k) out[i + k] = sums[k] += in[i + k];
  }
}

/// The row holds the most significant byte of every float, then every next byte, and so on.
template <int Bytes>
void interleave(uint8_t const* __restrict in, std::size_t floats, uint8_t* __restrict out) {
  for (std::size_t i = 0; i < floats; ++i) {
    for (int k = 0; k < Bytes; ++k) out[i * Bytes + k] = in[(Bytes - 1 - k) * floats + i];
  }
}

}  // namespace

void undo_float_predictor(std::span<uint8_t> row, int bytes, int samples,
                          std::vector<uint8_t>& scratch) {
  constexpr std::array sums{sum_differences<1>, sum_differences<2>, sum_differences<3>,
                            sum_differences<4>};
  scratch.resize(row.size());
  sums[samples - 1](row.data(), row.size(), scratch.data());
  (bytes == 2 ? interleave<2> : interleave<4>)(scratch.data(), row.size() / bytes, row.data());
}

}  // namespace pxcmp::io::tiff
