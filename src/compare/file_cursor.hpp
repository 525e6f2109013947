#pragma once

#include <cstdint>
#include <optional>

#include "compare/pair_observer.hpp"
#include "compare/read_ahead.hpp"

namespace pxcmp {

/// One of two files, and how far it has been read.
class file_cursor {
 public:
  file_cursor(read_ahead& files, int side) : files_{&files}, side_{side} {}

  /// Shows `observer`, if not null, all that is read from now on.
  void show_to(pair_observer* observer) { observer_ = observer; }

  /// Reads what is left of the current frame first, since damage there counts.
  bool next_frame() {
    finish_frame();
    rows_ = nullptr;
    header_ = files_->next_frame(side_);
    if (observer_ != nullptr) observer_->begin_frame(side_, frames_, header_);
    frames_ += header_ ? 1 : 0;
    return header_.has_value();
  }

  void finish_frame() {
    if (header_) advance_to(header_->size.height - 1);
  }

  /// The strip that holds `row`.
  strip const& advance_to(std::int64_t row) {
    while (rows_ == nullptr || rows_->bottom() <= row) {
      rows_ = &files_->read_strip(side_);
      if (observer_ != nullptr) observer_->add_strip(side_, *rows_);
    }
    return *rows_;
  }

  [[nodiscard]] frame_header const& header() const { return *header_; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }

 private:
  read_ahead* files_;
  int side_;
  pair_observer* observer_ = nullptr;
  std::optional<frame_header> header_;
  strip const* rows_ = nullptr;
  std::int64_t frames_ = 0;
};

}  // namespace pxcmp
