// How each format in `io/formats.cpp` is recognised.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "io/formats.hpp"

namespace pxcmp::io::signatures {

using namespace std::string_view_literals;

inline bool holds(file_start const& file, std::size_t offset, std::string_view text) {
  return file.bytes.size() >= offset && file.bytes.substr(offset).starts_with(text);
}

inline bool holds_any(file_start const& file, std::size_t offset,
                      std::initializer_list<std::string_view> texts) {
  return std::any_of(texts.begin(), texts.end(),
                     [&](auto text) { return holds(file, offset, text); });
}

inline bool is_one_of(file_start const& file, std::size_t offset, std::string_view characters) {
  return file.bytes.size() > offset && characters.find(file.bytes[offset]) != characters.npos;
}

/// The 128 bytes before the signature are free, and often a TIFF header. Old files have neither,
/// and start with an element of group 2 or 8.
inline bool dicom(file_start const& file) {
  return holds(file, 128, "DICM") || ((file.extension == "dcm" || file.extension == "dicom") &&
                                      holds_any(file, 0, {"\2\0"sv, "\x08\0"sv, "\0\x08"sv}));
}

inline bool png(file_start const& file) { return holds(file, 0, "\x89PNG"); }
inline bool jpeg(file_start const& file) { return holds(file, 0, "\xff\xd8\xff"); }
inline bool exr(file_start const& file) { return holds(file, 0, "v/1\x01"); }
inline bool gif(file_start const& file) { return holds_any(file, 0, {"GIF87a", "GIF89a"}); }
inline bool webp(file_start const& file) {
  return holds(file, 0, "RIFF") && holds(file, 8, "WEBP");
}
inline bool npy(file_start const& file) { return holds(file, 0, "\x93NUMPY"); }
inline bool qoi(file_start const& file) { return holds(file, 0, "qoif"); }
inline bool sun_raster(file_start const& file) { return holds(file, 0, "\x59\xa6\x6a\x95"); }
inline bool radiance(file_start const& file) {
  return holds_any(file, 0, {"#?RADIANCE", "#?RGBE"});
}
inline bool dds(file_start const& file) { return holds(file, 0, "DDS \x7c\0\0\0"sv); }
inline bool psd(file_start const& file) { return holds(file, 0, "8BPS\0"sv); }
inline bool dpx(file_start const& file) { return holds_any(file, 0, {"SDPX", "XPDS"}); }
inline bool xpm(file_start const& file) { return holds(file, 0, "/* XPM */"); }

inline bool tiff(file_start const& file) {
  return holds_any(file, 0, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv});
}

/// Text may start with "BM" too, but has no small header length after it. A DIB may start with that
/// length.
inline bool bmp(file_start const& file) {
  return (holds(file, 0, "BM") && holds(file, 15, "\0\0\0"sv)) ||
         (file.extension == "dib" && holds(file, 1, "\0\0\0"sv) && !holds(file, 0, "\0"sv));
}

/// A "P", one of `kinds`, and then what a header starts with.
inline bool netpbm(file_start const& file, std::string_view kinds) {
  auto const start = file.bytes;
  if (!holds(file, 0, "P") || !is_one_of(file, 1, kinds)) return false;
  auto const next = start.find_first_not_of(" \t\n\v\f\r", 2);
  if (next == start.npos || start[next] == '#') return start.size() > 2;
  return next > 2 && is_one_of(file, next, start[1] == '7' ? "WHDMT" : "0123456789");
}
inline bool pnm(file_start const& file) { return netpbm(file, "1234567"); }
inline bool pfm(file_start const& file) { return netpbm(file, "FfHh"); }

inline bool jpeg_2000(file_start const& file) {
  return holds_any(file, 0, {"\xff\x4f\xff\x51", "\0\0\0\x0cjP  "sv});
}

inline bool jpeg_xl(file_start const& file) {
  return holds_any(file, 0, {"\xff\x0a", "\0\0\0\x0cJXL "sv});
}

inline bool avif(file_start const& file) {
  return holds_any(file, 4, {"ftypavif", "ftypavis", "ftypavio"});
}

/// HEVC sequences have other brands, and are video.
inline bool heif(file_start const& file) {
  return holds(file, 4, "ftyp") &&
         holds_any(file, 8, {"heic", "heix", "heim", "heis", "mif1", "mif2", "mif3"});
}

inline bool tga(file_start const& file) { return file.extension == "tga"; }

/// A type, a count of under 256 entries, and the first entry's reserved byte.
inline bool icon(file_start const& file) {
  return holds_any(file, 0, {"\0\0\1\0"sv, "\0\0\2\0"sv}) && !holds(file, 4, "\0"sv) &&
         holds(file, 5, "\0"sv) && is_one_of(file, 9, "\0\xff"sv);
}

/// A version, an encoding and a depth.
inline bool pcx(file_start const& file) {
  return holds(file, 0, "\x0a") && is_one_of(file, 1, "\0\2\3\4\5"sv) &&
         is_one_of(file, 2, "\0\1"sv) && is_one_of(file, 3, "\1\2\4\x08");
}

/// An encoding and the bytes of a sample follow the signature.
inline bool sgi(file_start const& file) {
  return holds(file, 0, "\x01\xda") && is_one_of(file, 2, "\0\1"sv) && is_one_of(file, 3, "\1\2");
}

/// The version and the kind of pixmap follow the header's length.
inline bool xwd(file_start const& file) {
  return holds(file, 0, "\0\0"sv) && holds(file, 4, "\0\0\0\x07\0\0\0"sv);
}

/// Any C source may start with definitions or a comment.
inline bool xbm(file_start const& file) {
  auto const has = [&](std::string_view text) { return file.bytes.find(text) != text.npos; };
  return holds_any(file, 0, {"#define", "/*"}) &&
         (file.extension == "xbm" || (has("_width ") && has("_bits[]")));
}

}  // namespace pxcmp::io::signatures
