#include "io/psd/channel_reader.hpp"

#include <numeric>

#include <fmt/core.h>

#include "io/parts/inflate.hpp"
#include "io/parts/pack_bits.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::psd {
namespace {

enum compression : std::uint8_t { none, runs, deflate, predicted_deflate };

/// Each sample is stored as its difference from the one before. Floats are first sorted by byte.
void undo_prediction(std::uint8_t* row, std::size_t bytes, int bits) {
  if (bits == 16) {
    for (std::size_t i = 2; i < bytes; i += 2) {
      int const sum = (row[i - 2] + row[i]) * 256 + row[i - 1] + row[i + 1];
      row[i] = sum >> 8;
      row[i + 1] = sum;
    }
    return;
  }
  std::partial_sum(row, row + bytes, row);
  if (bits != 32) return;
  std::vector<std::uint8_t> const sorted(row, row + bytes);
  for (std::size_t i = 0; i < bytes; ++i) row[i] = sorted[i % 4 * (bytes / 4) + i / 4];
}

/// Moves the end of `bytes` to that of the stream.
std::shared_ptr<byte_buffer> inflate(input_file& file, byte_range& bytes, std::size_t size) {
  byte_buffer const packed{bytes.end - bytes.start};
  file.read_exactly(bytes.start, packed.bytes());
  auto whole = std::make_shared<byte_buffer>(size);
  std::size_t used = 0;
  if (libdeflate_zlib_decompress_ex(make_inflater().get(), packed.data(), packed.size(),
                                    whole->data(), size, &used, nullptr) != LIBDEFLATE_SUCCESS) {
    file.fail("a channel's compressed data is damaged or cut short");
  }
  bytes.end = bytes.start + used;
  return whole;
}

}  // namespace

std::vector<channel_reader> channel_reader::open(open_request const& request, document const& from,
                                                 byte_range bytes, extent size, int count) {
  auto& file = *request.file;
  auto const require = [&](std::uint64_t end) {
    if (end <= bytes.end) return;
    if (end > file.size()) file.fail_cut_short();
    file.fail("damaged: a channel has too few bytes");
  };
  byte_reader in{file, bytes.start};
  require(bytes.start += 2);
  auto const kind = in.big(2);
  if (kind > predicted_deflate) file.fail(fmt::format("unsupported PSD compression {}", kind));
  std::size_t const row_bytes = (size.width * from.bits + 7) / 8;
  std::size_t const rows = size.height;
  int const length_bytes = from.is_large ? 4 : 2;
  auto const all_bytes = count * rows * row_bytes;
  require(bytes.start + all_bytes / (kind == none   ? 1
                                     : kind == runs ? pack_bits_ratio
                                                    : deflate_ratio));

  std::shared_ptr<byte_buffer> inflated;
  if (kind >= deflate) inflated = inflate(file, bytes, all_bytes);
  for (std::size_t y = 0; kind == predicted_deflate && y < count * rows; ++y) {
    undo_prediction(reinterpret_cast<std::uint8_t*>(inflated->data()) + y * row_bytes, row_bytes,
                    from.bits);
  }

  std::vector<channel_reader> channels;
  auto end = bytes.start + (kind == runs ? count * rows * length_bytes : 0);
  require(end);
  for (int i = 0; i < count; ++i) {
    channel_reader channel{file, row_bytes};
    channel.in_.seek(end);
    if (inflated) {
      channel.inflated_ = inflated;
      channel.next_row_ = i * rows;
      end = bytes.end;
    } else if (kind == runs) {
      channel.row_.resize(row_bytes);
      for (std::size_t y = 0; y < rows; ++y)
        end += channel.lengths_.emplace_back(in.big(length_bytes));
    } else {
      end += rows * row_bytes;
    }
    require(channel.end_ = end);
    channels.push_back(std::move(channel));
  }
  return channels;
}

std::uint8_t const* channel_reader::next_row() {
  auto const y = next_row_++;
  if (inflated_) return reinterpret_cast<std::uint8_t const*>(inflated_->data()) + y * row_bytes_;
  if (lengths_.empty()) return in_.take(row_bytes_);
  expand_pack_bits({in_.take(lengths_[y]), lengths_[y]}, row_, in_.file());
  return row_.data();
}

}  // namespace pxcmp::io::psd
