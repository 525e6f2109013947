#include "io/parts/host_protocol.hpp"

#include <cerrno>

#include <poll.h>
#include <sys/socket.h>

namespace pxcmp::io {

void host_link::send_bytes(std::span<std::byte const> bytes) const {
  while (!bytes.empty()) {
    auto const count = ::send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) throw peer_gone{};
    if (count < 0) wait_(POLLOUT);
    if (count > 0) bytes = bytes.subspan(count);
  }
}

void host_link::receive_bytes(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    auto const count = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) throw peer_gone{};
    if (count < 0) wait_(POLLIN);
    if (count > 0) bytes = bytes.subspan(count);
  }
}

std::span<std::byte> packed_plane(strip const& rows, pixel_layout const& layout,
                                  std::size_t plane) {
  auto const [data, stride] = rows.planes[plane];
  return {const_cast<std::byte*>(data),
          static_cast<std::size_t>(stride * layout.planes[plane].rows(rows.top, rows.rows))};
}

}  // namespace pxcmp::io
