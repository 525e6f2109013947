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

void check_dds(input_file& file) {
  constexpr std::uint32_t cube_or_volume = 0x200 | 0x20'0000;
  bool const has_mip_levels = little_at(file, 28, 4) > 1;
  bool const is_array = file.holds(84, "DX10") && little_at(file, 140, 4) > 1;
  if (has_mip_levels || is_array || (little_at(file, 112, 4) & cube_or_volume) != 0) {
    file.fail("cannot compare DDS with mip levels, faces or slices: only the first would be read");
  }
  // FFmpeg fills a picture of the claimed size first. No kind of pixel takes less than a bit.
  require_bytes(file, 0, little_at(file, 12, 4), little_at(file, 16, 4) / 8);
}

/// `in` stands at the length of the section for layers and masks.
int count_psd_layers(byte_reader& in) {
  constexpr std::uint32_t two_lengths = 8;
  if (in.big(4) <= two_lengths) return 0;
  if (in.big(4) == 0) {
    // Layers of 16 and 32 bits come in a block of their own, after the global mask.
    in.skip(in.big(4));
    while (in.next_is("8BIM") && !in.next_is("8BIMLr16") && !in.next_is("8BIMLr32")) {
      in.skip(8);
      in.skip((std::uint64_t{in.big(4)} + 3) / 4 * 4);
    }
    if (!in.next_is("8BIM")) return 0;
    in.skip(12);
  }
  return std::abs(static_cast<std::int16_t>(in.big(2)));
}

void check_psd(input_file& file) {
  constexpr std::uint32_t cmyk = 4;
  byte_reader in{file, 24};
  if (in.big(2) == cmyk) file.fail("cannot compare CMYK PSD exactly: FFmpeg turns it into RGB");
  in.skip(in.big(4));  // The palette.
  in.skip(in.big(4));  // Resources.
  if (count_psd_layers(in) > 1) {
    file.fail("cannot compare PSD with layers: only its flattened copy would be read");
  }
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

/// Each pixel is at least a character. The size starts the first string.
void check_xpm(input_file& file) {
  byte_reader in{file};
  while (in.byte() != '"') {
  }
  auto const number = [&in] {
    std::uint64_t value = 0;
    while (in.peek() == ' ' || in.peek() == '\t') in.byte();
    while (in.peek() >= '0' && in.peek() <= '9') value = 10 * value + (in.byte() - '0');
    return value;
  };
  auto const width = number();
  require_bytes(file, 0, number(), width);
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
    {0, "DDS \x7c\0\0\0"sv, check_dds},
    {0, "8BPS\0\x01"sv, check_psd},
    {0, "\x0a\x05\x01", check_pcx},
    {0, "\x01\xda", check_sgi},
    {0, "/* XPM */", check_xpm},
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
