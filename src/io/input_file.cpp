#include "io/input_file.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>

#include "pxcmp/error.hpp"

namespace pxcmp::io {
namespace {

/// If standard input was closed, one of our own files may have its number. Those close on exec,
/// which no inherited descriptor does.
int copy_standard_input() {
  if (fcntl(STDIN_FILENO, F_GETFD) == 0) return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  errno = EBADF;
  return -1;
}

}  // namespace

input_file::input_file(std::string name, waiter wait)
    : name_{std::move(name)}, wait_{std::move(wait)} {
  if (name_.find('\0') != std::string::npos) fail("a file name cannot hold a NUL");
  // Opening a FIFO would wait for its writer.
  int const flags = O_RDONLY | O_CLOEXEC | (wait_ ? O_NONBLOCK : 0);
  descriptor_ = file_descriptor{name_ == "-" ? copy_standard_input() : open(name_.c_str(), flags)};
  examine();
}

input_file::input_file(std::string name, file_descriptor opened)
    : name_{std::move(name)}, descriptor_{std::move(opened)} {
  examine();
}

void input_file::examine() {
  struct stat status {};
  if (!descriptor_ || fstat(descriptor_.get(), &status) != 0) fail(system_cause());
  if (S_ISDIR(status.st_mode)) fail(system_cause(EISDIR));
  is_stream_ = !S_ISREG(status.st_mode);
  if (is_stream_) return;
  if (name_ == "-") {
    file_start_ = std::clamp<off_t>(lseek(descriptor_.get(), 0, SEEK_CUR), 0, status.st_size);
  }
  file_size_ = status.st_size - file_start_;
}

input_file::input_file(std::string name, std::vector<std::byte> bytes)
    : name_{std::move(name)}, remembered_{std::move(bytes)} {}

void input_file::make_seekable() {
  static_cast<void>(size());
  is_stream_ = false;
}

std::uint64_t input_file::size() {
  if (is_stream_) remember_until(std::numeric_limits<std::uint64_t>::max());
  return descriptor_ ? file_size_ : forgotten_ + remembered_.size();
}

std::size_t input_file::read(std::uint64_t offset, std::span<std::byte> out) {
  if (is_stream_) remember_until(offset + out.size());
  return out.empty() ? 0 : read_some(offset, out);
}

std::size_t input_file::read_some(std::uint64_t offset, std::span<std::byte> out) {
  if (descriptor_ && !is_stream_) return read_file(offset, out);
  if (offset < forgotten_) fail("cannot go back in a pipe; save it to a file first");
  if (is_stream_) remember_until(offset + 1);
  auto const start = std::min<std::uint64_t>(offset - forgotten_, remembered_.size());
  auto const count = std::min(out.size(), remembered_.size() - start);
  std::copy_n(remembered_.data() + start, count, out.data());
  return count;
}

void input_file::read_exactly(std::uint64_t offset, std::span<std::byte> out) {
  if (read(offset, out) != out.size()) fail_cut_short();
}

bool input_file::holds(std::uint64_t offset, std::string_view bytes) {
  std::string found(bytes.size(), '\0');
  return read(offset, std::as_writable_bytes(std::span{found})) == bytes.size() && found == bytes;
}

bool input_file::starts_image(std::uint64_t offset, std::string_view signature) {
  std::string found(signature.size(), '\0');
  found.resize(read(offset, std::as_writable_bytes(std::span{found})));
  if (found.empty() || !signature.starts_with(found)) return false;
  if (found != signature) fail_cut_short();
  return true;
}

byte_buffer input_file::read_all() {
  byte_buffer all{size()};
  read_exactly(0, all.bytes());
  return all;
}

void input_file::forget_before(std::uint64_t offset) {
  if (!is_stream_ || offset <= forgotten_) return;
  auto const count = std::min<std::uint64_t>(offset - forgotten_, remembered_.size());
  // Waiting until half can go keeps the moving of the rest linear overall.
  if (count < remembered_.size() / 2) return;
  remembered_.erase(remembered_.begin(), remembered_.begin() + static_cast<std::ptrdiff_t>(count));
  forgotten_ += count;
}

bool input_file::reaches(std::uint64_t length, std::uint64_t keep_from) {
  if (!is_stream_) return size() >= length;
  while (descriptor_ && forgotten_ + remembered_.size() < length) {
    forget_before(keep_from);
    remember_until(forgotten_ + remembered_.size() + 1);
  }
  return forgotten_ + remembered_.size() >= length;
}

void input_file::fail(std::string_view cause) const { throw file_error{name_, cause}; }

std::size_t input_file::read_file(std::uint64_t offset, std::span<std::byte> out) const {
  if (offset >= file_size_) return 0;
  auto const wanted = std::min<std::uint64_t>(out.size(), file_size_ - offset);
  for (std::size_t done = 0; done < wanted;) {
    auto const count = pread(descriptor_.get(), out.data() + done, wanted - done,
                             static_cast<off_t>(file_start_ + offset + done));
    if (count == 0) fail("file shrank while it was being read");
    if (count < 0 && errno != EINTR) fail(system_cause());
    if (count > 0) done += count;
  }
  return wanted;
}

void input_file::remember_until(std::uint64_t end) {
  std::array<std::byte, 1 << 16> piece;  // What a Linux pipe holds.
  while (descriptor_ && forgotten_ + remembered_.size() < end) {
    if (wait_) wait_(descriptor_.get());
    auto const count = ::read(descriptor_.get(), piece.data(), piece.size());
    if (count < 0 && errno != EINTR) fail(system_cause());
    if (count == 0) descriptor_ = file_descriptor{};
    if (count > 0) remembered_.insert(remembered_.end(), piece.begin(), piece.begin() + count);
  }
}

}  // namespace pxcmp::io
