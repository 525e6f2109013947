#include "io/tiff/lossless_jpeg.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "io/parts/byte_reader.hpp"

namespace pxcmp::io::tiff {
namespace {

constexpr unsigned lossless_frame = 0xffc3;
constexpr unsigned huffman_tables = 0xffc4;
constexpr unsigned first_restart = 0xffd0;
constexpr unsigned start_of_image = 0xffd8;
constexpr unsigned start_of_scan = 0xffda;
constexpr unsigned restart_interval = 0xffdd;

/// Gives the number of bits in a difference.
struct huffman_table {
  static constexpr int longest = 16;
  /// For each length: the first `longest` bits that lie past its codes, and how many codes are
  /// shorter.
  std::array<std::uint32_t, longest + 1> ends{};
  std::array<std::uint32_t, longest + 1> shorter{};
  std::string symbols;
};

int predict(int rule, int left, int above, int corner) {
  // clang-format off
  switch (rule) {
    case 1: return left;
    case 2: return above;
    case 3: return corner;
    case 4: return left + above - corner;
    case 5: return left + ((above - corner) >> 1);
    case 6: return above + ((left - corner) >> 1);
    default: return (left + above) / 2;
  }
  // clang-format on
}

class decoder {
 public:
  decoder(input_file& file, std::uint64_t start, std::uint64_t end)
      : in_{file, start + 2}, end_{end} {
    while (read_segment() != start_of_scan) {
    }
  }

  std::vector<std::uint16_t> decode(std::size_t count) {
    auto const row = width_ * components_;
    // A sample takes at least a bit.
    if (count > row * height_ || count / 8 > end_ - in_.position()) fail("it has too few samples");
    std::vector<std::uint16_t> samples(count);
    auto const rows_to_restart = interval_ != 0 ? interval_ / width_ : height_;
    for (std::size_t y = 0; y * row < count; ++y) {
      bool const starts_anew = y % rows_to_restart == 0;
      if (starts_anew && y > 0) restart(y / rows_to_restart - 1);
      decode_row(&samples[y * row], std::min(row, count - y * row), starts_anew);
    }
    for (auto& sample : samples) sample <<= dropped_bits_;
    return samples;
  }

 private:
  [[noreturn]] void fail(std::string const& cause) const {
    in_.file().fail("damaged lossless JPEG: " + cause);
  }
  [[noreturn]] void refuse() const {
    in_.file().fail("unsupported lossless JPEG: subsampling, several scans or restarts in a row");
  }

  /// Returns its marker.
  unsigned read_segment() {
    auto const marker = in_.big(2);
    auto const start = in_.position();
    auto const end = start + in_.big(2);
    if (marker >> 8 != 0xff || end > end_) fail("a segment is malformed");
    if (marker == lossless_frame) read_frame_header();
    if (marker == restart_interval) interval_ = in_.big(2);
    if (marker == start_of_scan) read_scan_header();
    while (marker == huffman_tables && in_.position() < end) read_table();
    if (in_.position() > end) fail("a segment is malformed");
    in_.seek(end);
    return marker;
  }

  void read_frame_header() {
    precision_ = in_.byte();
    height_ = in_.big(2);
    width_ = in_.big(2);
    components_ = in_.byte();
    for (std::size_t i = 0; i < components_; ++i) {
      if (in_.take(3)[1] != 0x11) refuse();
    }
  }

  void read_table() {
    auto& table = tables_[in_.byte() % tables_.size()];
    std::uint32_t codes = 0;
    for (int length = 1; length <= huffman_table::longest; ++length) {
      std::uint32_t const count = in_.byte();
      table.ends[length] = table.ends[length - 1] + (count << (huffman_table::longest - length));
      table.shorter[length] = codes;
      codes += count;
    }
    table.symbols = in_.text(codes);
  }

  void read_scan_header() {
    if (width_ * components_ == 0 || components_ > chosen_.size()) fail("it has no possible size");
    if (in_.byte() != components_ || interval_ % width_ != 0) refuse();
    for (std::size_t i = 0; i < components_; ++i) {
      chosen_[i] = &tables_[(in_.take(2)[1] >> 4) % tables_.size()];
    }
    rule_ = in_.byte();
    dropped_bits_ = in_.take(2)[1] & 15;
    if (rule_ < 1 || rule_ > 7 || precision_ > 16 || precision_ <= dropped_bits_) {
      fail("its scan header is malformed");
    }
  }

  void decode_row(std::uint16_t* row, std::size_t count, bool is_first) {
    auto const* const above = is_first ? row : row - width_ * components_;
    for (std::size_t i = 0, component = 0; i < count; ++i) {
      auto const left = i - components_;
      int expected = 0;
      if (i < components_) {
        expected = is_first ? 1 << (precision_ - dropped_bits_ - 1) : above[i];
      } else {
        expected = is_first ? row[left] : predict(rule_, row[left], above[i], above[left]);
      }
      row[i] = static_cast<std::uint16_t>(expected + read_difference(*chosen_[component]));
      if (++component == components_) component = 0;
    }
  }

  int read_difference(huffman_table const& table) {
    constexpr int longest = huffman_table::longest;
    if (ready_ < 2 * longest) refill();
    auto const next = static_cast<std::uint32_t>(bits_ >> (64 - longest));
    int length = 1;
    while (next >= table.ends[length]) {
      if (++length > longest) fail("a code is in no table");
    }
    take(length);
    auto const place = (next - table.ends[length - 1]) >> (longest - length);
    int const size = static_cast<std::uint8_t>(table.symbols[table.shorter[length] + place]);
    if (size > 16) fail("a difference is too large");
    if (size == 0 || size == 16) return size == 0 ? 0 : 32768;
    // The lower half of the numbers of each size stands for the negative ones.
    int const number = take(size);
    return number >> (size - 1) != 0 ? number : number - (1 << size) + 1;
  }

  /// Stops at a marker. In coded data, 0xff is followed by a 0.
  void refill() {
    while (ready_ <= 56 && in_.position() < end_) {
      auto const next = in_.window(1)[0];
      if (next == 0xff && !in_.next_is({"\xff\0", 2})) return;
      in_.take(next == 0xff ? 2 : 1);
      bits_ |= std::uint64_t{next} << (56 - ready_);
      ready_ += 8;
    }
  }

  int take(int count) {
    if (count > ready_) fail("its data ends early");
    auto const value = static_cast<int>(bits_ >> (64 - count));
    bits_ <<= count;
    ready_ -= count;
    return value;
  }

  void restart(std::size_t number) {
    refill();
    if (ready_ >= 8 || in_.big(2) != first_restart + number % 8) fail("a restart is missing");
    bits_ = 0;
    ready_ = 0;
  }

  byte_reader in_;
  std::uint64_t end_;
  std::size_t width_ = 0;
  std::size_t height_ = 0;
  std::size_t components_ = 0;
  /// In pixels; 0 if there are no restarts.
  std::size_t interval_ = 0;
  int precision_ = 0;
  int rule_ = 0;
  int dropped_bits_ = 0;
  std::array<huffman_table, 4> tables_;
  /// For each component.
  std::array<huffman_table const*, 4> chosen_{};
  /// The next `ready_` bits, at the top.
  std::uint64_t bits_ = 0;
  int ready_ = 0;
};

}  // namespace

bool is_lossless_jpeg(input_file& file, std::uint64_t start, std::uint64_t end) {
  byte_reader in{file, start};
  if (start + 2 > end || in.big(2) != start_of_image) return false;
  while (in.position() + 4 <= end) {
    auto const marker = in.big(2);
    if (marker == lossless_frame) return true;
    if (marker == start_of_scan || marker >> 8 != 0xff) break;
    in.skip(std::max(in.big(2), 2U) - 2);
  }
  return false;
}

std::vector<std::uint16_t> decode_lossless_jpeg(input_file& file, std::uint64_t start,
                                                std::uint64_t end, std::size_t count) {
  return decoder{file, start, end}.decode(count);
}

}  // namespace pxcmp::io::tiff
