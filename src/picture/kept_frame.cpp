#include "picture/kept_frame.hpp"

#include <utility>

#include "io/open_source.hpp"

namespace pxcmp::picture {
namespace {

/// Copying is quicker than decoding again, and two frames of this size are still little memory.
constexpr std::size_t small_frame_bytes = 18 << 20;

class replay final : public io::source {
 public:
  replay(std::optional<frame_header> header, std::vector<strip> strips)
      : header_{std::move(header)}, strips_{std::move(strips)} {}

  std::optional<frame_header> next_frame() override { return std::exchange(header_, {}); }
  strip read_strip(byte_buffer& /*storage*/) override { return strips_.at(next_++); }
  [[nodiscard]] std::string description() const override { return "a kept frame"; }

 private:
  std::optional<frame_header> header_;
  std::vector<strip> strips_;
  std::size_t next_ = 0;
};

strip copy_of(strip const& rows, frame_header const& header) {
  auto const width = header.size.width;
  auto const storage =
      std::make_shared<byte_buffer>(packed_bytes(header.layout, width, rows.top, rows.rows));
  auto copy = packed_strip(header.layout, width, rows.top, rows.rows, storage->data());
  copy.owner = storage;
  copy_rows(rows, copy, header.layout, width);
  return copy;
}

}  // namespace

kept_frame::kept_frame(io::open_request request)
    : request_{std::move(request)}, is_still_{io::is_still_image(*request_.file)} {}

void kept_frame::begin(std::int64_t index, std::optional<frame_header> const& header) {
  header_ = header;
  strips_.clear();
  if (!header) return;
  auto const bytes = packed_bytes(header->layout, header->size.width, 0, header->size.height);
  must_keep_ = index > 0 || !is_still_ || bytes <= small_frame_bytes;
}

void kept_frame::add(strip const& rows) {
  if (rows.owner && (must_keep_ || rows.rows == header_->size.height)) {
    strips_.push_back(rows);
  } else if (must_keep_) {
    strips_.push_back(copy_of(rows, *header_));
  }
}

std::unique_ptr<io::source> kept_frame::again() const {
  if (header_ && strips_.empty()) return io::open_source(request_);
  return std::make_unique<replay>(header_, strips_);
}

}  // namespace pxcmp::picture
