#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "os/file_descriptor.hpp"
#include "pxcmp/interruption.hpp"

namespace pxcmp::batch {

/// Splits a file or pipe at a delimiter, in bounded memory and without reading ahead of need.
class record_reader {
 public:
  /// Far more than two paths. A longer record is cut to one byte more than this.
  static constexpr std::size_t max_record_bytes = 32 << 10;

  /// "-" is standard input. `interrupt`, which may be null, acts as `cancel` does.
  /// @throws file_error, here and in `fill`.
  record_reader(std::string const& name, char delimiter, interruption const* interrupt);

  /// For messages.
  [[nodiscard]] std::string const& name() const { return name_; }

  /// The next record if all of it has arrived, valid until `fill`. The last needs no delimiter.
  [[nodiscard]] std::optional<std::string_view> take();

  /// Waits for more bytes or for their end. Returns false if the end had come before.
  [[nodiscard]] bool fill();

  /// Whether all records have been taken.
  [[nodiscard]] bool exhausted() const { return ended_ && start_ == buffer_.size(); }

  /// False for a pipe and the like, whose writer may be waiting for an answer.
  [[nodiscard]] bool is_file() const { return file_bytes_ > 0; }

  /// The share of the file that has been taken. Unknown for a pipe.
  [[nodiscard]] std::optional<double> progress() const;

  /// Ends the input early. Any thread may call it.
  void cancel() const;

 private:
  [[nodiscard]] bool await_input() const;

  std::string name_;
  char delimiter_;
  file_descriptor input_;
  file_descriptor cancelled_;
  int interrupt_descriptor_;
  std::int64_t file_bytes_ = 0;
  std::int64_t bytes_read_ = 0;
  std::string buffer_;
  std::size_t start_ = 0;
  bool ended_ = false;
};

}  // namespace pxcmp::batch
