#include "batch/record_reader.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "pxcmp/error.hpp"

namespace pxcmp::batch {

record_reader::record_reader(std::string const& name, char delimiter, interruption const* interrupt)
    : name_{name == "-" ? "standard input" : name},
      delimiter_{delimiter},
      input_{name == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(name.c_str(), O_RDONLY | O_CLOEXEC)},
      interrupt_descriptor_{interrupt != nullptr ? interrupt->descriptor() : -1} {
  struct stat status {};
  if (!input_ || fstat(input_.get(), &status) != 0) throw file_error{name_, system_cause()};
  if (S_ISREG(status.st_mode)) file_bytes_ = status.st_size;
  cancelled_ = file_descriptor{eventfd(0, EFD_CLOEXEC)};
  if (!cancelled_) throw file_error{name_, system_cause()};
}

std::optional<std::string_view> record_reader::take() {
  auto const rest = std::string_view{buffer_}.substr(start_);
  auto const end = rest.find(delimiter_);
  if (rest.empty() || (end == std::string_view::npos && !ended_)) return std::nullopt;
  start_ += end == std::string_view::npos ? rest.size() : end + 1;
  return rest.substr(0, std::min(end, max_record_bytes + 1));
}

bool record_reader::fill() {
  if (ended_) return false;
  buffer_ = buffer_.substr(std::exchange(start_, 0), max_record_bytes + 1);
  std::array<char, 1 << 16> piece;  // What a Linux pipe holds.
  while (await_input()) {
    auto const count = read(input_.get(), piece.data(), piece.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count < 0) throw file_error{name_, system_cause()};
    buffer_.append(piece.data(), count);
    bytes_read_ += count;
    ended_ = count == 0;
    return true;
  }
  return false;
}

std::optional<double> record_reader::progress() const {
  if (!is_file()) return std::nullopt;
  auto const taken = bytes_read_ - static_cast<std::int64_t>(buffer_.size() - start_);
  return std::min(1.0, static_cast<double>(taken) / static_cast<double>(file_bytes_));
}

void record_reader::cancel() const { eventfd_write(cancelled_.get(), 1); }

bool record_reader::await_input() const {
  std::array<pollfd, 3> watched{
      {{input_.get(), POLLIN}, {cancelled_.get(), POLLIN}, {interrupt_descriptor_, POLLIN}}};
  // A script's next request often comes sooner than a sleeping thread could be woken.
  using clock = std::chrono::steady_clock;
  auto const awake_until = clock::now() + std::chrono::microseconds{100};
  while (true) {
    int const ready = poll(watched.data(), watched.size(), clock::now() < awake_until ? 0 : -1);
    if (ready > 0) break;
    if (ready < 0 && errno != EINTR) throw file_error{name_, system_cause()};
    std::this_thread::yield();
  }
  return watched[1].revents == 0 && watched[2].revents == 0;
}

}  // namespace pxcmp::batch
