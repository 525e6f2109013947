// The one table of file formats: how each is recognised, what reads it and what it can be written
// as.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

namespace pxcmp::io {

/// What a format is recognised by.
struct file_start {
  /// The first 132 bytes, or all of a shorter file.
  std::string_view bytes;
  /// In lower case. It counts only for formats that can lack a signature.
  std::string_view extension;
};

struct format_reader {
  /// What decodes the format, for people. Empty if the format is unsupported.
  std::string_view library;
  /// The reader is either in a module or linked in.
  char const* module = nullptr;
  reader_factory* open = nullptr;
  /// The module runs in a decoder host, since its library prints or aborts.
  bool is_isolated = false;
  /// It reads arrays or dumps, which OpenCV cannot, and forgets a pipe's rows as it goes.
  bool reads_arrays = false;
};

/// One way to write a format, chosen by the new file's extension.
struct format_writer {
  /// Separated by spaces, the usual one first.
  std::string_view extensions;
  /// It holds each of these sample types exactly, with each of these counts of channels.
  std::vector<sample_type> samples;
  std::vector<int> channels;
  /// Whether a difference picture, which need not be exact, may be written so.
  bool takes_pictures = false;
  std::int64_t longest_side = max_side;
  /// In place of the two lists: it holds all samples, but not what their channels are called.
  bool takes_any_samples = false;
};

struct file_format {
  /// For code to go by: "png", "jpeg", "tiff".
  std::string_view id;
  /// For people.
  std::string_view name;
  /// In lower case and separated by spaces, the usual one first.
  std::string_view extensions;
  /// Null for a format that is not known by its content.
  bool (*matches)(file_start const&) = nullptr;
  format_reader reader;
  std::vector<format_writer> writers;

  [[nodiscard]] bool is_supported() const { return !reader.library.empty(); }
  [[nodiscard]] std::string_view usual_extension() const;
};

/// The formats of still and animated images, in the order in which their signatures are tried.
/// Video is known by FFmpeg's probe instead, and is listed in `io/video/containers.hpp`.
[[nodiscard]] std::span<file_format const> image_formats();

/// The format of the file's content, which may be unsupported. Null for video and all else.
[[nodiscard]] file_format const* find_format(input_file& file);

[[nodiscard]] inline bool is_still_image(input_file& file) { return find_format(file) != nullptr; }

/// Whether `--raw` applies to a file of this name.
[[nodiscard]] bool may_be_dump(std::string_view name);

/// A dump if `--raw` says so, and otherwise as `find_format`.
[[nodiscard]] file_format const* format_to_read(open_request const& request);

/// The format that a file of this name usually has. Null if that is no image's name.
[[nodiscard]] file_format const* format_named(std::string_view name);

/// How a difference picture of this name is written. Null if it cannot be.
[[nodiscard]] format_writer const* picture_writer(std::string_view name);

/// The usual extensions of difference pictures, for a message: ".png, .jpg or .bmp".
[[nodiscard]] std::string picture_extensions();

/// The first of `extensions`, which are separated by spaces.
[[nodiscard]] std::string_view first_extension(std::string_view extensions);

/// Whether the name ends, in any case, in one of `extensions`, which are separated by spaces.
[[nodiscard]] bool has_extension(std::string_view name, std::string_view extensions);

/// Whether the name ends as an image's usually does, be it unsupported or packed as in "a.png.gz".
[[nodiscard]] bool has_image_extension(std::string_view name);

/// The same for video.
[[nodiscard]] bool has_video_extension(std::string_view name);

/// A line for each supported format, with what reads it.
[[nodiscard]] std::vector<std::string> describe_formats();

}  // namespace pxcmp::io
