#include "picture/picture_file.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>
#include <sys/stat.h>

#include "core/file_extension.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "pxcmp/picture.hpp"
#include "write/image_writer.hpp"

namespace pxcmp {
namespace picture {
namespace {

using namespace std::string_view_literals;

/// The tEXt chunk up to its CRC, and where it stands: straight after the signature and IHDR.
constexpr auto png_tag = "\0\0\0\x0etEXtSoftware\0pxcmp"sv;
constexpr std::uint64_t png_tag_offset = 33;

/// A PPM gets a comment, since bytes after it would be a second image.
constexpr auto ppm_tag = "P6\n# Software: pxcmp\n"sv;
/// OpenCV writes no tags, but readers of its formats pass over what follows the image.
constexpr auto trailing_tag = "\nSoftware: pxcmp\n"sv;

io::format_writer const& format_of(std::string const& path) {
  if (auto const* const writer = io::picture_writer(path)) return *writer;
  throw file_error{path, "a picture's name must end in " + io::picture_extensions()};
}

}  // namespace

void check_format(std::string const& path) { format_of(path); }

picture_file::picture_file(std::string const& path, std::int64_t max_pixels, int threads)
    : file_{path}, extension_{extension_of(path)}, max_pixels_{max_pixels}, threads_{threads} {}

void picture_file::start(extent size, int channels) {
  auto const refuse = [&](std::string_view cause) {
    throw file_error{file_.name(),
                     fmt::format("a picture of {}x{} is {}", size.width, size.height, cause)};
  };
  auto const longest = std::max(size.width, size.height);
  if (longest > max_side || size.pixels() > max_pixels_) refuse("far larger than the images");
  if (longest > format_of(file_.name()).longest_side) refuse("too large for this format; use .png");

  size_ = size;
  format_ = {sample_type::u8, channels};
  if (extension_ == "png") {
    std::array const tags{write::png_tag{"Software", "pxcmp"}};
    png_.emplace(file_, size, format_, tags, threads_);
  } else if (extension_ == "ppm") {
    file_.write(fmt::format("{}{} {}\n255\n", ppm_tag, size.width, size.height));
  } else {
    gathered_.reset(size.pixels() * channels);
  }
}

void picture_file::add_row(std::uint8_t const* pixels) {
  if (png_) return png_->add_row(reinterpret_cast<std::byte const*>(pixels));
  if (extension_ == "ppm") return add_ppm_row(pixels);
  auto const count = size_.width * format_.channels;
  auto* const out = reinterpret_cast<std::uint8_t*>(gathered_.data()) + rows_added_++ * count;
  std::copy_n(pixels, count, out);
  for (std::int64_t i = 0; format_.channels == 3 && i < count; i += 3) {
    std::swap(out[i], out[i + 2]);
  }
}

void picture_file::add_ppm_row(std::uint8_t const* pixels) {
  constexpr std::size_t bytes_worth_a_write = 64 << 10;
  if (format_.channels == 3) {
    unwritten_.append(reinterpret_cast<char const*>(pixels), 3 * size_.width);
  } else {
    for (auto const grey : std::span(pixels, size_.width)) {
      unwritten_.append(3, static_cast<char>(grey));
    }
  }
  if (unwritten_.size() < bytes_worth_a_write) return;
  file_.write(unwritten_);
  unwritten_.clear();
}

void picture_file::finish() {
  if (png_) return png_->finish();
  if (extension_ == "ppm") return file_.write(unwritten_);
  auto const image =
      frame_of({gathered_.data(), size_, {sample_type::u8, format_.channels, channel_order::bgr}});
  auto const encoded = write::encode_with_opencv(file_.name(), image, format_);
  file_.write(std::as_bytes(std::span{encoded}));
  file_.write(trailing_tag);
  gathered_ = {};
}

}  // namespace picture

bool is_picture(std::string const& path) {
  using namespace picture;
  struct stat status {};
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  try {
    io::input_file file{path};
    return file.holds(png_tag_offset, png_tag) || file.holds(0, ppm_tag) ||
           (file.size() > trailing_tag.size() &&
            file.holds(file.size() - trailing_tag.size(), trailing_tag));
  } catch (file_error const&) {
    return false;
  }
}

}  // namespace pxcmp
