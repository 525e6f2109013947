#include "compare/file_pair.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "compare/pair_scan.hpp"
#include "io/open_source.hpp"

namespace pxcmp {
namespace {

/// A file, and how far it has been read.
class file_cursor {
 public:
  file_cursor(engine const& tools, std::string const& name, read_options const& reading)
      : source_{
            io::open_source({std::make_shared<io::input_file>(name), reading, tools.threads()})} {
    tools.log(fmt::format("{}: {}", name, source_->description()));
  }

  /// Reads what is left of the current frame first, since damage there counts.
  bool next_frame() {
    if (header_) advance_to(header_->size.height - 1);
    header_ = source_->next_frame();
    rows_ = {};
    frames_ += header_ ? 1 : 0;
    return header_.has_value();
  }

  /// The strip that holds `row`.
  strip const& advance_to(std::int64_t row) {
    while (rows_.bottom() <= row) rows_ = source_->read_strip(storage_);
    return rows_;
  }

  [[nodiscard]] frame_header const& header() const { return *header_; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }

 private:
  std::unique_ptr<io::source> source_;
  std::optional<frame_header> header_;
  byte_buffer storage_;
  strip rows_;
  std::int64_t frames_ = 0;
};

void compare_frame(pair_scan& scan, file_cursor& a, file_cursor& b) {
  auto const overlap = scan.begin_frame(a.header(), b.header());
  for (std::int64_t row = 0; row < overlap.size.height && !scan.decided();) {
    auto const& rows_a = a.advance_to(row + overlap.start_a.y);
    auto const& rows_b = b.advance_to(row + overlap.start_b.y);
    scan.add_rows(rows_a, rows_b);
    row = std::min(rows_a.bottom() - overlap.start_a.y, rows_b.bottom() - overlap.start_b.y);
  }
  scan.end_frame();
}

}  // namespace

comparison compare_file_pair(engine& tools, std::string const& name_a, std::string const& name_b,
                             compare_options const& options, read_options const& reading) {
  if (name_a == "-" && name_b == "-") throw usage_error{"only one file can be standard input"};
  pair_scan scan{tools, options};
  file_cursor a{tools, name_a, reading};
  file_cursor b{tools, name_b, reading};

  bool more_a = a.next_frame();
  bool more_b = b.next_frame();
  while (more_a && more_b) {
    compare_frame(scan, a, b);
    if (scan.decided()) return scan.finish(std::nullopt, std::nullopt);
    more_a = a.next_frame();
    more_b = b.next_frame();
  }
  if (options.goal == compare_goal::statistics) {
    while (more_a) more_a = a.next_frame();
    while (more_b) more_b = b.next_frame();
  }
  return scan.finish(more_a ? std::nullopt : std::optional{a.frames()},
                     more_b ? std::nullopt : std::optional{b.frames()});
}

}  // namespace pxcmp
