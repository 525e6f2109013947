#include "io/parts/byte_reader.hpp"

#include <algorithm>
#include <cstring>

namespace pxcmp::io {

void byte_reader::seek(std::uint64_t position) {
  if (position >= this->position() && position <= end_position_) {
    next_ = end_ - (end_position_ - position);
  } else {
    next_ = end_;
    end_position_ = position;
  }
}

bool byte_reader::next_is(std::string_view expected) {
  if (static_cast<std::size_t>(end_ - next_) < expected.size() && !refill(expected.size())) {
    return false;
  }
  return std::memcmp(next_, expected.data(), expected.size()) == 0;
}

std::span<std::uint8_t const> byte_reader::window(std::size_t count) {
  take(count);
  next_ -= count;
  return {next_, end_};
}

std::uint32_t byte_reader::little(int bytes) {
  std::uint32_t value = 0;
  for (int i = 0; i < bytes; ++i) value |= std::uint32_t{byte()} << 8 * i;
  return value;
}

std::uint64_t byte_reader::big_long(int bytes) {
  std::uint64_t value = 0;
  for (int i = 0; i < bytes; ++i) value = value << 8 | byte();
  return value;
}

bool byte_reader::refill(std::size_t count) {
  constexpr std::size_t usual_bytes = 1 << 16;
  auto const start = position();
  auto const space = buffer_.reset(std::max(count, usual_bytes));
  // Waiting for more of a pipe than is needed could mean waiting for the next image.
  auto filled = file_.read_some(start, space);
  if (filled < count) filled = file_.read(start, space.first(count));
  next_ = reinterpret_cast<std::uint8_t const*>(space.data());
  end_ = next_ + filled;
  end_position_ = start + filled;
  return filled >= count;
}

void require_bytes(input_file& file, std::uint64_t offset, std::uint64_t count,
                   std::uint64_t bytes) {
  std::uint64_t end = 0;
  if (__builtin_mul_overflow(count, bytes, &end) || __builtin_add_overflow(end, offset, &end)) {
    file.fail_cut_short();
  }
  std::byte last{};
  if (end > 0) file.read_exactly(end - 1, {&last, 1});
}

}  // namespace pxcmp::io
