#include "io/png/zlib_stream.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

namespace pxcmp::io::png {
namespace {

constexpr char const* ends_early = "the image data ends too early";

std::uint8_t* as_isal(std::byte const* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes));
}

}  // namespace

zlib_stream::zlib_stream(input_file const& file, supplier supply)
    : file_{&file},
      supply_{std::move(supply)},
      state_{std::make_unique_for_overwrite<inflate_state>()} {}

zlib_stream::~zlib_stream() = default;

void zlib_stream::start() {
  // ISA-L sees raw deflate only, because its Adler-32 is several times slower than libdeflate's.
  isal_inflate_init(state_.get());
  adler_ = 1;
  // RFC 1950: method 8, a window of at most 32 KB, no dictionary, and a multiple of 31.
  auto const header = read_number(2);
  if ((header & 0x8f20) != 0x0800 || header % 31 != 0) {
    file_->fail("the image data is damaged: it has no zlib header");
  }
}

void zlib_stream::read(std::span<std::byte> out) {
  constexpr std::size_t max_piece = 1 << 30;  // ISA-L counts in 32 bits.
  while (!out.empty()) {
    auto const piece = out.first(std::min(out.size(), max_piece));
    if (inflate(piece) < piece.size()) file_->fail(ends_early);
    adler_ = libdeflate_adler32(adler_, piece.data(), piece.size());
    out = out.subspan(piece.size());
  }
}

void zlib_stream::finish() {
  std::array<std::byte, 1> excess{};
  if (inflate(excess) != 0) file_->fail("there is more image data than the image holds");
  auto const padding_bits = state_->read_in_length % 8;
  state_->read_in >>= padding_bits;
  state_->read_in_length -= padding_bits;
  if (read_number(4) != adler_) file_->fail("the image data is damaged: its Adler-32 is wrong");
}

std::size_t zlib_stream::inflate(std::span<std::byte> out) {
  state_->next_out = as_isal(out.data());
  state_->avail_out = out.size();
  while (true) {
    if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) {
      file_->fail("the image data is damaged: it does not inflate");
    }
    if (state_->avail_out == 0 || state_->block_state == ISAL_BLOCK_FINISH) break;
    if (state_->avail_in == 0) refill();
  }
  return out.size() - state_->avail_out;
}

void zlib_stream::refill() {
  auto const bytes = supply_();
  if (bytes.empty()) file_->fail(ends_early);
  state_->next_in = as_isal(bytes.data());
  state_->avail_in = bytes.size();
}

/// A big-endian number outside the deflate data. The inflater may have loaded some of it already.
std::uint32_t zlib_stream::read_number(int bytes) {
  std::uint32_t number = 0;
  for (int i = 0; i < bytes; ++i) {
    number <<= 8;
    if (state_->read_in_length >= 8) {
      number |= state_->read_in & 0xff;
      state_->read_in >>= 8;
      state_->read_in_length -= 8;
    } else {
      if (state_->avail_in == 0) refill();
      number |= *state_->next_in++;
      --state_->avail_in;
    }
  }
  return number;
}

std::vector<std::byte> inflate_start(std::span<std::byte const> packed, std::size_t limit) {
  constexpr std::size_t step = 8 << 10;
  auto const state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = as_isal(packed.data());
  state->avail_in = packed.size();
  std::vector<std::byte> bytes;
  for (bool more = true; more && bytes.size() < limit;) {
    bytes.resize(bytes.size() + step);
    state->next_out = as_isal(bytes.data() + bytes.size() - step);
    state->avail_out = step;
    more = isal_inflate(state.get()) == ISAL_DECOMP_OK && state->avail_out == 0;
    bytes.erase(bytes.end() - state->avail_out, bytes.end());
  }
  return bytes;
}

}  // namespace pxcmp::io::png
