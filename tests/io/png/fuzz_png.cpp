// A libFuzzer target for the PNG reader:
//
//   CXX=clang++ cmake --preset asan -B build-fuzz -DPXCMP_SANITIZE=address,undefined,fuzzer-no-link
//   cmake --build build-fuzz --target fuzz_png
//   mkdir build-fuzz/corpus && cp data/cases/*.png build-fuzz/corpus
//   build-fuzz/tests/io/png/fuzz_png -max_total_time=600 -max_len=8192 build-fuzz/corpus

#include <cstdlib>
#include <vector>

#include <zlib.h>

#include "io/png/chunk_stream.hpp"
#include "io/png/png_reader.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::io::png {
namespace {

using bytes = std::vector<std::byte>;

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

/// Makes the checksums right, as they would stop nearly every mutation at the door.
bytes repaired(std::span<std::byte const> file, bool streams_too) {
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

/// Besides not crashing, the shortcut must never take more than a still image for one.
void exercise(bytes const& file) {
  open_request const request{.file = std::make_shared<input_file>("fuzz.png", file),
                             .options = {.max_pixels = 1 << 20},
                             .may_stop_early = file.size() % 2 == 0};
  auto const shortcut = identical_png(request, *request.file);
  try {
    auto const source = open_png(request);
    int stills = 0;
    while (auto const image = read_frame(*source)) stills += image->header.time ? 2 : 1;
    if (stills != 1 && shortcut) std::abort();
  } catch (file_error const&) {
    // A refusal is a right answer.
  }
}

}  // namespace
}  // namespace pxcmp::io::png

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace pxcmp::io::png;
  auto const file = std::as_bytes(std::span{data, size});
  exercise({file.begin(), file.end()});
  exercise(repaired(file, false));
  exercise(repaired(file, true));
  return 0;
}
