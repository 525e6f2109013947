#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/byte_buffer.hpp"
#include "os/file_descriptor.hpp"

namespace pxcmp::io {

/// The bytes of a file, a pipe or a block of memory, read by position.
///
/// Files are read and never mapped, so one that shrinks meanwhile gives an error, not SIGBUS.
/// A pipe is read as far as asked and remembered, so that it can be read again.
/// Several threads may read a seekable input at once. Every failure is a `file_error`.
class input_file {
 public:
  /// Returns once a pipe's descriptor is readable, or throws to give up on it.
  using waiter = std::function<void(int descriptor)>;

  /// Opens a local file. "-" is standard input. Without `wait`, a pipe is waited for without end.
  explicit input_file(std::string name, waiter wait = {});
  input_file(std::string name, file_descriptor opened);
  input_file(std::string name, std::vector<std::byte> bytes);

  [[nodiscard]] std::string const& name() const { return name_; }

  /// False for a pipe or a device.
  [[nodiscard]] bool seekable() const { return !is_stream_; }

  /// Reads a pipe to its end, after which it is a block of memory.
  void make_seekable();

  /// For a pipe, reads to its end first.
  [[nodiscard]] std::uint64_t size();

  /// Fills `out` from `offset` on. Returns fewer bytes only where the input ends.
  [[nodiscard]] std::size_t read(std::uint64_t offset, std::span<std::byte> out);

  /// The same, but an input that ends early is reported as cut short.
  void read_exactly(std::uint64_t offset, std::span<std::byte> out);

  /// As `read`, but waits for no more of a pipe than one byte. Returns 0 only where the input ends.
  [[nodiscard]] std::size_t read_some(std::uint64_t offset, std::span<std::byte> out);

  /// Whether these bytes stand at `offset`.
  [[nodiscard]] bool holds(std::uint64_t offset, std::string_view bytes);

  /// The same for the signature of a stream's next image. An input that ends within it was cut.
  [[nodiscard]] bool starts_image(std::uint64_t offset, std::string_view signature);

  [[nodiscard]] byte_buffer read_all();

  /// Promises that nothing before `offset` is read again, so an endless pipe fits in memory.
  void forget_before(std::uint64_t offset);

  /// Whether the input has `length` bytes or more. Before a pipe is read on, it forgets those
  /// before `keep_from`, so that any length fits in memory.
  [[nodiscard]] bool reaches(std::uint64_t length, std::uint64_t keep_from);

  /// Throws a `file_error` that names this file.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_cut_short() const { fail("file is cut short"); }

 private:
  void examine();
  std::size_t read_file(std::uint64_t offset, std::span<std::byte> out) const;
  void remember_until(std::uint64_t end);

  std::string name_;
  file_descriptor descriptor_;
  waiter wait_;
  bool is_stream_ = false;
  /// For a file: where it starts, which on standard input need not be 0, and its length from there.
  std::uint64_t file_start_ = 0;
  std::uint64_t file_size_ = 0;
  /// For a pipe or memory: the bytes from `forgotten_` on.
  std::vector<std::byte> remembered_;
  std::uint64_t forgotten_ = 0;
};

}  // namespace pxcmp::io
