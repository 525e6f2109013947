#include "io/png/chunk_stream.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <isa-l/crc.h>

namespace pxcmp::io::png {
namespace {

constexpr std::size_t window_bytes = 64 << 10;
constexpr std::uint32_t max_chunk_length = 0x7fff'ffff;

/// The chunks that decide what the pixels are. Each comes at most once, in this order.
constexpr std::array ordered_chunks{tag("IHDR"), tag("PLTE"), tag("tRNS"), tag("IDAT"),
                                    tag("IEND")};
constexpr unsigned idat_bit = 1U << 3;

std::uint32_t extend_crc(std::uint32_t crc, std::span<std::byte const> bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<unsigned char const*>(bytes.data()), bytes.size());
}

bool is_letter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }

}  // namespace

std::string chunk::name() const {
  std::string letters;
  for (int shift = 24; shift >= 0; shift -= 8) letters += static_cast<char>(type >> shift);
  return letters;
}

chunk_stream::chunk_stream(input_file& file, std::uint64_t start, observer watch)
    : file_{&file}, watch_{std::move(watch)}, window_{window_bytes}, position_{start} {
  std::array<std::byte, signature.size()> bytes{};
  take_exactly(bytes);
  if (std::memcmp(bytes.data(), signature.data(), bytes.size()) != 0) {
    file.fail("the PNG signature is damaged, as by a transfer in text mode");
  }
  enter();
}

void chunk_stream::advance() {
  leave();
  enter();
}

std::uint64_t chunk_stream::finish() {
  while (current_.type != tag("IEND")) advance();
  leave();
  return position_;
}

void chunk_stream::read(std::span<std::byte> out) {
  if (out.size() > left_) fail("has the wrong length");
  take_exactly(out);
  crc_ = extend_crc(crc_, out);
  left_ -= out.size();
}

std::span<std::byte const> chunk_stream::contents(std::uint32_t least, std::uint32_t most) {
  if (left_ < least || left_ > most) fail("has the wrong length");
  read(contents_.reset(left_));
  // Nothing is concluded from damaged contents.
  check_ahead();
  return contents_.bytes();
}

void chunk_stream::check_ahead() {
  if (std::exchange(checked_ahead_, true)) return;
  if (unread_.size() >= left_ + chunk::crc_bytes) {
    check_crc(extend_crc(crc_, unread_.first(left_)), unread_.subspan(left_, chunk::crc_bytes));
    return;
  }
  byte_buffer const block{window_bytes};
  auto crc = crc_;
  for (std::uint64_t done = 0; done < left_; done += window_bytes) {
    auto const piece = block.bytes().first(std::min<std::uint64_t>(window_bytes, left_ - done));
    file_->read_exactly(position_ + done, piece);
    crc = extend_crc(crc, piece);
  }
  auto const stored = block.bytes().first(chunk::crc_bytes);
  file_->read_exactly(position_ + left_, stored);
  check_crc(crc, stored);
}

void chunk_stream::fail(std::string_view problem) const {
  file_->fail(fmt::format("the {} chunk {}", current_.name(), problem));
}

std::span<std::byte const> chunk_stream::take(std::size_t most) {
  if (unread_.empty()) {
    unread_ = window_.bytes().first(file_->read_some(position_, window_.bytes()));
    if (unread_.empty()) file_->fail_cut_short();
    if (watch_) watch_(position_, unread_);
  }
  auto const piece = unread_.first(std::min(most, unread_.size()));
  unread_ = unread_.subspan(piece.size());
  position_ += piece.size();
  return piece;
}

void chunk_stream::take_exactly(std::span<std::byte> out) {
  while (!out.empty()) {
    auto const piece = take(out.size());
    std::memcpy(out.data(), piece.data(), piece.size());
    out = out.subspan(piece.size());
  }
}

void chunk_stream::enter() {
  auto const start = position_;
  std::array<std::byte, chunk::header_bytes> header{};
  take_exactly(header);
  auto const previous = std::exchange(current_, chunk::parse(header, start)).type;
  auto const name = current_.name();
  if (current_.length > max_chunk_length || !std::all_of(name.begin(), name.end(), is_letter)) {
    file_->fail(fmt::format("the PNG chunk at byte {} is damaged", start));
  }
  left_ = current_.length;
  crc_ = extend_crc(0, std::span{header}.last(4));
  checked_ahead_ = false;
  check_order(previous);
}

void chunk_stream::leave() {
  while (left_ > 0) {
    auto const piece = take(left_);
    crc_ = extend_crc(crc_, piece);
    left_ -= piece.size();
  }
  std::array<std::byte, chunk::crc_bytes> stored{};
  take_exactly(stored);
  check_crc(crc_, stored);
}

void chunk_stream::check_order(std::uint32_t previous) {
  auto const type = current_.type;
  if (type == tag("IDAT") && previous == type) return;
  if (type == tag("CgBI")) {
    file_->fail(
        "is Apple's CgBI variant of PNG, which is not supported; convert it to a standard PNG");
  }
  if (type == tag("gdAT")) fail("holds a gain map, which is not supported");
  if (seen_ == 0 && type != tag("IHDR")) fail("stands where IHDR belongs");
  auto const* const place = std::find(ordered_chunks.begin(), ordered_chunks.end(), type);
  if (place == ordered_chunks.end()) {
    // A capital first letter says that the image cannot be shown without the chunk.
    if (current_.name().front() <= 'Z') fail("is critical and of an unknown kind");
    return;
  }
  auto const bit = 1U << (place - ordered_chunks.begin());
  if (seen_ >= bit) fail("is repeated or out of order");
  if (type == tag("IEND") && (seen_ & idat_bit) == 0) file_->fail("the PNG has no IDAT chunk");
  seen_ |= bit;
}

void chunk_stream::check_crc(std::uint32_t computed, std::span<std::byte const> stored) const {
  if (computed != big_endian(stored)) fail("is damaged: its CRC is wrong");
}

}  // namespace pxcmp::io::png
