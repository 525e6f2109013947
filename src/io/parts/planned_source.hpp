#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "io/parts/strips.hpp"

namespace pxcmp::io {

/// A frame whose header is known, and how to get its pixels.
struct planned_frame {
  frame_header header;
  /// Fills one strip after another, from the top. Each starts at a multiple of `row_multiple`.
  std::function<void(strip const& rows)> fill;
  int row_multiple = 1;
};

/// The source for a format that lists its frames. `File` is made from the request, which outlives
/// it, and has `std::optional<planned_frame> next()`.
template <class File>
class planned_source final : public source {
 public:
  planned_source(open_request request, std::string description)
      : request_{std::move(request)}, description_{std::move(description)} {}

  std::optional<frame_header> next_frame() override {
    if (!file_) {
      request_.file->make_seekable();
      file_.emplace(request_);
    }
    frame_.reset();
    frame_ = file_->next();
    next_row_ = 0;
    return frame_ ? std::optional{frame_->header} : std::nullopt;
  }

  strip read_strip(byte_buffer& storage) override {
    auto const& [header, fill, multiple] = *frame_;
    auto const group_bytes = header.size.width * bytes_per_pixel(header.layout) * multiple;
    auto const groups = std::max<std::int64_t>(strip_bytes / group_bytes, 1);
    auto rows = blank_strip(header, next_row_, groups * multiple, storage);
    fill(rows);
    next_row_ = rows.bottom();
    return rows;
  }

  [[nodiscard]] std::string description() const override { return description_; }

 private:
  open_request request_;
  std::string description_;
  std::optional<File> file_;
  std::optional<planned_frame> frame_;
  std::int64_t next_row_ = 0;
};

}  // namespace pxcmp::io
