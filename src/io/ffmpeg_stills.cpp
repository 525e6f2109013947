#include "io/ffmpeg_stills.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/module.hpp"
#include "io/parts/byte_reader.hpp"

namespace pxcmp::io {
namespace {

using namespace std::string_view_literals;

std::uint32_t little_at(input_file& file, std::uint64_t offset, int bytes) {
  return byte_reader{file, offset}.little(bytes);
}

/// FFmpeg repeats the last row of a file that ends early.
void check_pcx(input_file& file) {
  constexpr int run_flag = 0xc0;
  auto const rows = std::int64_t{little_at(file, 10, 2)} - little_at(file, 6, 2) + 1;
  auto left = rows * little_at(file, 65, 1) * little_at(file, 66, 2);
  bool const has_runs = little_at(file, 2, 1) != 0;
  for (byte_reader in{file, 128}; left > 0;) {
    int const code = in.byte();
    bool const is_run = has_runs && code >= run_flag;
    if (is_run) in.byte();
    left -= is_run ? code - run_flag : 1;
  }
}

/// FFmpeg makes up the samples of a last row that ends early.
void check_sgi(input_file& file) {
  constexpr std::uint64_t header_bytes = 512;
  byte_reader in{file, 2};
  bool const has_runs = in.byte() != 0;
  if (!has_runs) return;
  in.seek(8);
  std::uint64_t rows = in.big(2);
  rows *= in.big(2);  // Each channel has rows of its own.
  byte_reader starts{file, header_bytes};
  byte_reader lengths{file, header_bytes + 4 * rows};
  for (; rows > 0; --rows) {
    if (starts.big_long(4) + lengths.big(4) > file.size()) file.fail_cut_short();
  }
}

/// FFmpeg takes the first digit of a last byte that was cut for all of it.
void check_xbm(input_file& file) {
  byte_reader in{file};
  for (; !in.next_is("_width"); in.byte()) {
    if (in.peek() < ' ') return;  // Some other C source.
  }
  while (in.byte() != '}') {
  }
}

/// FFmpeg's parser joins two files if the first ends within its first read.
void check_dpx_stream(open_request const& request) {
  constexpr std::uint32_t first_read_bytes = 4096;
  auto& file = *request.file;
  bool const is_little = file.holds(0, "XPDS");
  if (!is_little && !file.holds(0, "SDPX")) return;
  byte_reader in{file, 16};
  auto const size = is_little ? in.little(4) : in.big(4);
  if (size > 0 && size <= first_read_bytes) {
    request.check_no_second_file(size, is_little ? "XPDS" : "SDPX");
  }
}

/// FFmpeg would decode only the first of several files. The next is known by the same header.
void check_is_alone(open_request const& request) {
  constexpr std::size_t header_bytes = 16;
  auto const bytes = request.file->read_all();
  std::string_view const all{reinterpret_cast<char const*>(bytes.data()), bytes.size()};
  auto const header = all.substr(0, header_bytes);
  if (auto const next = all.find(header, 1); next != all.npos) {
    request.check_no_second_file(next, header);
  }
}

struct ffmpeg_still {
  std::uint64_t offset;
  std::string_view signature;
  void (*check)(input_file&) = nullptr;
};

constexpr std::array stills = std::to_array<ffmpeg_still>({
    {0, "\x0a\x05\x01", check_pcx},
    {0, "\x01\xda", check_sgi},
    {0, "#define ", check_xbm},
    {4, "\0\0\0\x07\0\0\0\x02"sv},  // XWD
});

void prepare_ffmpeg_still(open_request const& request) {
  auto& file = *request.file;
  check_dpx_stream(request);
  auto const* const still = std::find_if(stills.begin(), stills.end(), [&](auto const& each) {
    return file.holds(each.offset, each.signature);
  });
  if (still == stills.end()) return;
  file.make_seekable();
  if (still->check != nullptr) still->check(file);
  // FFmpeg reads XBM files in a row as frames.
  if (still->check != check_xbm) check_is_alone(request);
}

}  // namespace

std::unique_ptr<source> open_ffmpeg_still(open_request const& request) {
  prepare_ffmpeg_still(request);
  return load_module<reader_factory>("video_reader")(request);
}

}  // namespace pxcmp::io
