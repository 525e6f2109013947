#include "checksums.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <zlib.h>

#include "io/png/chunk_stream.hpp"

namespace pxcmp::fuzz {
namespace {

using namespace io::png;

void append_number(bytes& to, std::uint64_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) to.push_back(static_cast<std::byte>(value >> shift));
}

void append_chunk(bytes& to, std::uint32_t type, bytes const& contents) {
  append_number(to, contents.size());
  auto const start = to.size();
  append_number(to, type);
  to.insert(to.end(), contents.begin(), contents.end());
  append_number(to, crc32(0, reinterpret_cast<Bytef const*>(&to[start]), to.size() - start));
}

/// Replaces what follows the first `kept` bytes with a sound zlib stream: of what it inflates to,
/// or else of itself.
void repair_stream(bytes& contents, std::size_t kept) {
  if (contents.size() <= kept) return;
  auto const* const given = reinterpret_cast<Bytef const*>(&contents[kept]);
  std::vector<Bytef> plain(1 << 16);
  uLongf size = plain.size();
  uncompress(plain.data(), &size, given, contents.size() - kept);
  plain.resize(size);
  if (size == 0) plain.assign(given, given + contents.size() - kept);
  size = compressBound(plain.size());
  contents.resize(kept + size);
  compress2(reinterpret_cast<Bytef*>(&contents[kept]), &size, plain.data(), plain.size(), 0);
  contents.resize(kept + size);
}

/// RFC 3533: the usual polynomial, high bit first, starting from 0.
std::uint32_t ogg_checksum(std::span<std::byte const> page) {
  std::uint32_t sum = 0;
  for (auto const each : page) {
    sum ^= std::to_integer<std::uint32_t>(each) << 24;
    for (int bit = 0; bit < 8; ++bit) sum = sum << 1 ^ (sum >> 31) * 0x04c1'1db7;
  }
  return sum;
}

}  // namespace

bytes repaired_png(std::span<std::byte const> file, bool streams_too) {
  auto const start = std::as_bytes(std::span{signature});
  bytes out(start.begin(), start.end());
  for (auto at = start.size(); at + chunk::header_bytes <= file.size();) {
    auto const next = chunk::parse(file.subspan(at), at);
    if (next.end() > file.size()) break;
    auto const given = file.subspan(next.offset, next.length);
    bytes contents(given.begin(), given.end());
    if (streams_too && next.type == tag("IDAT")) repair_stream(contents, 0);
    if (streams_too && next.type == tag("fdAT")) repair_stream(contents, 4);
    append_chunk(out, next.type, contents);
    at = next.end();
  }
  return out;
}

bytes repaired_ogg(bytes file) {
  constexpr std::size_t header_bytes = 27;
  constexpr std::size_t checksum_at = 22;
  for (std::span rest{file}; rest.size() > header_bytes;) {
    auto const body_at = header_bytes + std::to_integer<std::size_t>(rest[header_bytes - 1]);
    auto size = body_at;
    for (auto at = header_bytes; at < std::min(body_at, rest.size()); ++at) {
      size += std::to_integer<std::size_t>(rest[at]);
    }
    if (size > rest.size()) break;
    std::memset(&rest[checksum_at], 0, sizeof(std::uint32_t));
    auto const sum = ogg_checksum(rest.first(size));
    std::memcpy(&rest[checksum_at], &sum, sizeof sum);
    rest = rest.subspan(size);
  }
  return file;
}

}  // namespace pxcmp::fuzz
