// The program that runs readers for `open_isolated`. Its standard input is the caller's socket.

#include <algorithm>
#include <mutex>
#include <new>

#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/module.hpp"
#include "io/parts/host_protocol.hpp"
#include "io/parts/strips.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::io {
namespace {

void wait_for(short events) {
  pollfd socket{STDIN_FILENO, events, 0};
  while (poll(&socket, 1, -1) < 0 && errno == EINTR) {
  }
}

/// A decoder that is stuck would not notice that the caller has gone.
void* exit_with_caller(void* /*unused*/) {
  wait_for(POLLRDHUP);
  _exit(0);
}

/// Sends the rows in pieces that the caller can compare while the next is on its way.
void send_rows(host_link const& caller, strip const& rows, frame_header const& header,
               byte_buffer& storage) {
  auto const& layout = header.layout;
  auto const width = header.size.width;
  // Whole samples of any subsampled plane, so that none is sent twice.
  std::int64_t group = 1;
  for (auto const& plane : layout.planes) group = std::max<std::int64_t>(group, 1 << plane.shift_y);
  auto const step = (strip_bytes / (width * bytes_per_pixel(layout)) / group + 1) * group;
  for (auto top = rows.top; top < rows.bottom(); top += step) {
    auto const piece = blank_strip(header, top, std::min(step, rows.bottom() - top), storage);
    copy_rows(rows_of(rows, layout, top, piece.rows), piece, layout, width);
    caller.send(host_reply::rows, piece.rows);
    for (std::size_t i = 0; i < layout.planes.size(); ++i) {
      caller.send_bytes(packed_plane(piece, layout, i));
    }
  }
}

void read_file(host_link const& caller, host_job const& job, std::vector<std::byte> content) {
  std::mutex asking;
  auto const ask_for_memory = [&](std::int64_t bytes) {
    std::scoped_lock const lock{asking};
    caller.send(host_reply::memory, bytes);
    static_cast<void>(caller.receive<bool>());
  };
  auto const reader = load_module<reader_factory>(job.module)(
      {.file = std::make_shared<input_file>(job.file_name, std::move(content)),
       .options = {.reader = job.reader,
                   .max_pixels = job.max_pixels,
                   .before_frame = ask_for_memory},
       .threads = job.threads,
       .may_stop_early = job.may_stop_early,
       .skips_maps = job.skips_maps});
  byte_buffer decoded;
  byte_buffer packed;
  while (auto const header = reader->next_frame()) {
    caller.send(host_reply::frame, *header);
    for (std::int64_t next_row = 0; next_row < header->size.height;) {
      auto const rows = reader->read_strip(decoded);
      send_rows(caller, rows, *header, packed);
      next_row = rows.bottom();
    }
  }
}

/// Serves one file. Returns whether another may follow.
bool serve(host_link const& caller) {
  try {
    auto const job = caller.receive<host_job>();
    std::vector<std::byte> content(job.file_bytes);
    caller.receive_bytes(content);
    read_file(caller, job, std::move(content));
    caller.send(host_reply::end);
  } catch (file_error const& failure) {
    caller.send(host_reply::refusal, std::string{failure.cause()});
  } catch (error const& failure) {
    caller.send(host_reply::other_error, std::string{failure.what()});
  } catch (std::bad_alloc const&) {
    caller.send(host_reply::out_of_memory);
    return false;
  }
  return true;
}

}  // namespace
}  // namespace pxcmp::io

// NOLINTNEXTLINE(bugprone-exception-escape): the caller reports that as the crash that it is.
int main() {
  using namespace pxcmp::io;
  rlimit const no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  // Where no thread can be started, the host does without.
  pthread_t watcher{};
  pthread_create(&watcher, nullptr, exit_with_caller, nullptr);
  try {
    for (host_link const caller{STDIN_FILENO, wait_for}; serve(caller);) {
    }
  } catch (peer_gone const&) {
    _exit(0);
  }
  _exit(1);
}
