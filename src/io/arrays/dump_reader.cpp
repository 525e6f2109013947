#include <algorithm>

#include <fmt/core.h>

#include "io/arrays/raw_layout.hpp"
#include "io/arrays/readers.hpp"
#include "io/parts/strips.hpp"

namespace pxcmp::io {
namespace {

class dump_source final : public source {
 public:
  dump_source(open_request request, raw_layout layout)
      : request_{std::move(request)},
        stored_{std::move(layout.frame)},
        first_{static_cast<std::uint64_t>(layout.offset)} {
    request_.check_size(stored_.header.size);
    if (file().seekable()) frames_ = count_frames(file().size());
  }

  std::optional<frame_header> next_frame() override {
    if (!has_next()) return std::nullopt;
    start_ = std::exchange(next_, next_ + stored_.bytes);
    next_row_ = 0;
    if (!file().seekable() && stored_.planes.size() > 1) {
      request_.announce_memory(stored_.header.size, bytes_per_pixel(stored_.header.layout));
    }
    return stored_.header;
  }

  strip read_strip(byte_buffer& storage) override {
    auto rows = read_stored_rows(request_, stored_, start_, next_row_, storage);
    next_row_ = rows.bottom();
    return rows;
  }

  std::int64_t jump(std::int64_t count) override {
    if (!frames_) return 0;
    count = std::min(count, *frames_);
    next_ += count * stored_.bytes;
    return count;
  }

  [[nodiscard]] std::string description() const override {
    return fmt::format("dump of {} (built in)", request_.options.raw);
  }

  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override { return frames_; }

 private:
  [[nodiscard]] input_file& file() const { return *request_.file; }

  bool has_next() {
    if (file().reaches(next_ + 1, next_)) return true;
    if (next_ == first_) fail_empty();
    return false;
  }

  [[noreturn]] void fail_empty() const {
    file().fail(first_ == 0 ? "file is empty" : fmt::format("holds nothing after byte {}", first_));
  }

  [[nodiscard]] std::int64_t count_frames(std::uint64_t size) const {
    if (size <= first_) fail_empty();
    auto const bytes = static_cast<std::int64_t>(size - first_);
    if (bytes % stored_.bytes != 0) {
      file().fail(fmt::format("its {} bytes{} are no whole number of frames: one of {} takes {}",
                              bytes, first_ == 0 ? "" : " after the offset", request_.options.raw,
                              stored_.bytes));
    }
    return bytes / stored_.bytes;
  }

  open_request request_;
  stored_frame stored_;
  /// Unknown for a pipe.
  std::optional<std::int64_t> frames_;
  /// Where the first frame starts in the file, the current one and the next.
  std::uint64_t first_;
  std::uint64_t start_ = 0;
  std::uint64_t next_ = first_;
  std::int64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<source> open_dump(open_request const& request) {
  return std::make_unique<dump_source>(request, parse_raw_layout(request.options.raw));
}

}  // namespace pxcmp::io
