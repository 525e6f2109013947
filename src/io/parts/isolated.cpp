#include "io/parts/isolated.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <new>

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include "io/parts/host_protocol.hpp"
#include "io/parts/strips.hpp"
#include "os/helper_process.hpp"

namespace pxcmp::io {
namespace {

/// Whether the host's socket became ready for these events, or was closed, within the time.
bool is_ready(helper_process const& host, short events, std::chrono::milliseconds within) {
  pollfd ready{host.socket(), events, 0};
  while (poll(&ready, 1, static_cast<int>(within.count())) < 0 && errno == EINTR) continue;
  return ready.revents != 0;
}

/// The hosts that wait for another file, by their module. Loading a library takes longer than
/// decoding a small image.
class idle_hosts {
 public:
  static idle_hosts& instance() {
    static idle_hosts hosts;
    return hosts;
  }

  /// Starts a host if none is waiting.
  std::unique_ptr<helper_process> take(std::string const& module, input_file const& file) {
    std::unique_lock lock{mutex_};
    while (auto idle = hosts_.extract(module)) {
      auto& host = idle.mapped();
      // An idle host sends nothing, so a socket that can be read has been closed.
      if (host->is_ours() && !is_ready(*host, POLLIN, {})) return std::move(host);
    }
    lock.unlock();
    try {
      return std::make_unique<helper_process>(std::vector<std::string>{"decoder_host"});
    } catch (error const& failure) {
      file.fail(failure.what());
    }
  }

  void add(std::string const& module, std::unique_ptr<helper_process> host) {
    std::scoped_lock const lock{mutex_};
    hosts_.emplace(module, std::move(host));
  }

 private:
  std::mutex mutex_;
  std::multimap<std::string, std::unique_ptr<helper_process>> hosts_;
};

class isolated_source final : public source {
 public:
  isolated_source(open_request const& request, std::string module, std::string description,
                  std::chrono::seconds patience)
      : request_{request},
        file_{*request.file},
        module_{std::move(module)},
        description_{std::move(description)},
        patience_{patience},
        host_{idle_hosts::instance().take(module_, file_)},
        link_{host_->socket(), [this](short events) { wait_for(events); }} {}

  std::optional<frame_header> next_frame() override {
    if (!host_) return std::nullopt;
    try {
      if (!std::exchange(started_, true)) send_job();
      if (next_reply() == host_reply::end) {
        release_host();
        return std::nullopt;
      }
      header_ = link_.receive<frame_header>();
    } catch (peer_gone const&) {
      report_crash();
    }
    next_row_ = 0;
    return header_;
  }

  strip read_strip(byte_buffer& storage) override {
    try {
      next_reply();
      auto rows = blank_strip(header_, next_row_, link_.receive<std::int64_t>(), storage);
      for (std::size_t i = 0; i < rows.planes.size(); ++i) {
        link_.receive_bytes(packed_plane(rows, header_.layout, i));
      }
      next_row_ = rows.bottom();
      return rows;
    } catch (peer_gone const&) {
      report_crash();
    }
  }

  [[nodiscard]] std::string description() const override { return description_; }

 private:
  void send_job() {
    auto const size = file_.size();
    auto const& options = request_.options;
    try {
      link_.send(host_job{module_, file_.name(), size, options.reader, options.max_pixels,
                          request_.threads, request_.may_stop_early, request_.skips_maps});
      byte_buffer piece;
      for (std::uint64_t sent = 0; sent < size; sent += piece.size()) {
        file_.read_exactly(sent, piece.reset(std::min<std::uint64_t>(size - sent, strip_bytes)));
        link_.send_bytes(piece.bytes());
      }
    } catch (peer_gone const&) {
      next_reply();  // A host with no room for the file has said so.
      throw;
    }
  }

  /// Grants memory and throws the reader's errors, until a reply of another kind comes.
  host_reply next_reply() {
    auto reply = link_.receive<host_reply>();
    for (; reply == host_reply::memory; reply = link_.receive<host_reply>()) {
      auto const bytes = link_.receive<std::int64_t>();
      announced_bytes_ = std::max(announced_bytes_, bytes);
      if (request_.options.before_frame) request_.options.before_frame(bytes);
      link_.send(true);
    }
    if (reply == host_reply::out_of_memory) throw std::bad_alloc{};
    if (reply == host_reply::other_error) throw error{link_.receive<std::string>()};
    if (reply == host_reply::refusal) {
      auto const cause = link_.receive<std::string>();
      release_host();
      file_.fail(cause);
    }
    return reply;
  }

  /// Counts seconds of waiting and reads no clock, so that time spent suspended does not count.
  void wait_for(short events) {
    auto const seconds =
        patience_.count() + ((announced_bytes_ + static_cast<std::int64_t>(file_.size())) >> 20);
    for (auto left = seconds; !is_ready(*host_, events, std::chrono::seconds{1});) {
      if (--left > 0) continue;
      host_.reset();
      throw decoder_failure{file_.name(),
                            fmt::format("its decoder did not finish in {} s", seconds)};
    }
  }

  void release_host() {
    // A host keeps some of its heap, and beside a large image its start costs little.
    constexpr std::int64_t most_bytes_to_keep = 256 << 20;
    if (announced_bytes_ <= most_bytes_to_keep)
      idle_hosts::instance().add(module_, std::move(host_));
    host_.reset();
  }

  [[noreturn]] void report_crash() {
    int const status = std::exchange(host_, nullptr)->stop();
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
      throw decoder_failure{file_.name(), "its decoder was killed, perhaps for lack of memory"};
    }
    throw decoder_failure{
        file_.name(),
        fmt::format("its decoder crashed ({})",
                    WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                        : fmt::format("exit status {}", WEXITSTATUS(status)))};
  }

  open_request request_;
  input_file& file_;
  std::string module_;
  std::string description_;
  std::chrono::seconds patience_;
  /// Null once the file has ended or failed.
  std::unique_ptr<helper_process> host_;
  host_link link_;
  bool started_ = false;
  std::int64_t announced_bytes_ = 0;
  frame_header header_;
  std::int64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<source> open_isolated(open_request const& request, std::string module,
                                      std::string description, std::chrono::seconds patience) {
  return std::make_unique<isolated_source>(request, std::move(module), std::move(description),
                                           patience);
}

}  // namespace pxcmp::io
