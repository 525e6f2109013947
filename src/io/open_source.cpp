#include "io/open_source.hpp"

#include <algorithm>
#include <array>

#include "core/file_extension.hpp"
#include "core/module.hpp"
#include "io/ffmpeg_stills.hpp"
#include "io/jpeg/jpeg_reader.hpp"
#include "io/png/png_reader.hpp"
#include "io/simple/readers.hpp"
#include "io/upright.hpp"

namespace pxcmp::io {
namespace {

using namespace std::string_view_literals;

/// Signatures are looked for in this many bytes. DICOM's is the last to end.
constexpr std::size_t start_bytes = 132;

bool holds(std::string_view start, std::size_t offset, std::string_view text) {
  return start.size() >= offset && start.substr(offset).starts_with(text);
}

bool is_one_of(std::string_view start, std::size_t offset, std::string_view characters) {
  return start.size() > offset && characters.find(start[offset]) != std::string_view::npos;
}

bool is_png(std::string_view start) { return start.starts_with("\x89PNG"); }
bool is_jpeg(std::string_view start) { return start.starts_with("\xff\xd8\xff"); }
bool is_exr(std::string_view start) { return start.starts_with("v/1\x01"); }
bool is_gif(std::string_view start) {
  return start.starts_with("GIF87a") || start.starts_with("GIF89a");
}
bool is_webp(std::string_view start) { return holds(start, 0, "RIFF") && holds(start, 8, "WEBP"); }
bool is_qoi(std::string_view start) { return start.starts_with("qoif"); }
bool is_sun_raster(std::string_view start) { return start.starts_with("\x59\xa6\x6a\x95"); }

bool is_tiff(std::string_view start) {
  auto const magic = start.substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

/// Text may start with "BM" too, but has no small header length after it.
bool is_bmp(std::string_view start) {
  return holds(start, 0, "BM") && holds(start, 15, "\0\0\0"sv);
}

bool is_pnm(std::string_view start) {
  constexpr auto spaces = " \t\n\v\f\r";
  if (!holds(start, 0, "P") || !is_one_of(start, 1, "1234567FfHh")) return false;
  auto const next = start.find_first_not_of(spaces, 2);
  if (next == std::string_view::npos || start[next] == '#') return start.size() > 2;
  return next > 2 && is_one_of(start, next, start[1] == '7' ? "WHDMT" : "0123456789");
}

bool is_radiance(std::string_view start) {
  return start.starts_with("#?RADIANCE") || start.starts_with("#?RGBE");
}

bool is_jpeg_2000(std::string_view start) {
  return start.starts_with("\xff\x4f\xff\x51") || start.starts_with("\0\0\0\x0cjP  "sv);
}

bool is_jpeg_xl(std::string_view start) {
  return start.starts_with("\xff\x0a") || start.starts_with("\0\0\0\x0cJXL "sv);
}

/// Image sequences have other brands, and are video.
bool is_heif(std::string_view start) {
  constexpr std::array brands{"avif", "heic", "heix", "heim", "heis", "mif1", "mif2"};
  return holds(start, 4, "ftyp") && std::any_of(brands.begin(), brands.end(), [start](auto brand) {
           return holds(start, 8, brand);
         });
}

bool is_dicom(std::string_view start) { return holds(start, 128, "DICM"); }

struct still_format {
  char const* names;
  char const* library;
  /// Lower case, each between spaces.
  std::string_view extensions;
  /// Null for a format that has no signature, and so goes by its extension.
  bool (*matches)(std::string_view start);
  /// The reader is either linked in or in a module.
  reader_factory* open = nullptr;
  char const* module = nullptr;
};

constexpr std::array still_formats = std::to_array<still_format>({
    {"PNG, APNG", "built in, on ISA-L", " png apng ", is_png, open_png},
    {"JPEG", "libjpeg-turbo", " jpg jpeg jpe jfif mpo ", is_jpeg, open_jpeg},
    {"TIFF, BigTIFF", "libtiff", " tif tiff btf ", is_tiff, nullptr, "tiff_reader"},
    {"EXR", "OpenEXR", " exr ", is_exr, nullptr, "exr_reader"},
    {"WebP", "libwebp", " webp ", is_webp, nullptr, "webp_reader"},
    {"GIF", "giflib", " gif ", is_gif, nullptr, "gif_reader"},
    {"BMP", "built in", " bmp dib ", is_bmp, open_bmp},
    {"PBM, PGM, PPM, PAM, PFM", "built in", " pbm pgm ppm pnm pam pfm phm ", is_pnm, open_pnm},
    {"QOI", "built in", " qoi ", is_qoi, open_qoi},
    {"Radiance", "built in", " hdr rgbe ", is_radiance, open_radiance},
    {"Sun raster", "built in", " ras sun sr ", is_sun_raster, open_sun_raster},
    {"AVIF, HEIC", "dav1d, FFmpeg", " avif heic heif hif ", is_heif, nullptr, "heif_reader"},
    {"JPEG XL", "libjxl", " jxl ", is_jpeg_xl, nullptr, "jxl_reader"},
    {"JPEG 2000", "OpenJPEG", " jp2 j2k j2c jpc ", is_jpeg_2000, nullptr, "jpeg2000_reader"},
    {"DICOM", "OpenCV", " dcm ", is_dicom, nullptr, "opencv_reader"},
    {"TGA", "built in", " tga ", nullptr, open_tga},
});

/// Stills that have no reader of their own, and go to FFmpeg.
constexpr std::string_view ffmpeg_extensions = " dds dpx ico pcx psd sgi xbm xpm ";

reader_factory* video_reader() { return load_module<reader_factory>("video_reader"); }

/// Null for any other content.
still_format const* find_still_format(input_file& file) {
  std::array<char, start_bytes> bytes{};
  std::string_view const start{bytes.data(),
                               file.read(0, std::as_writable_bytes(std::span{bytes}))};
  auto const* const found =
      std::find_if(still_formats.begin(), still_formats.end(), [&](auto const& format) {
        return format.matches != nullptr ? format.matches(start)
                                         : has_extension(file.name(), format.extensions);
      });
  return found != still_formats.end() && !start.empty() ? found : nullptr;
}

reader_factory* choose_reader(open_request const& request) {
  auto& file = *request.file;
  auto const* const format = find_still_format(file);
  if (format == nullptr) {
    if (std::byte first{}; file.read(0, {&first, 1}) == 0) {
      throw unknown_format{file.name(), "file is empty"};
    }
    prepare_ffmpeg_still(request);
    return video_reader();
  }
  if (request.options.reader == reader_choice::opencv) {
    // An OpenCV program opens a GIF as a video.
    return format->matches == is_gif ? video_reader()
                                     : load_module<reader_factory>("opencv_reader");
  }
  return format->open != nullptr ? format->open : load_module<reader_factory>(format->module);
}

}  // namespace

std::unique_ptr<source> open_source(open_request const& request) {
  return upright(choose_reader(request)(request), request);
}

bool has_extension(std::string_view name, std::string_view extensions) {
  auto const own = extension_of(name);
  return !own.empty() && own.find(' ') == own.npos &&
         extensions.find(' ' + own + ' ') != extensions.npos;
}

bool has_image_extension(std::string_view name) {
  return has_extension(name, ffmpeg_extensions) ||
         std::any_of(still_formats.begin(), still_formats.end(),
                     [name](auto const& format) { return has_extension(name, format.extensions); });
}

bool is_still_image(input_file& file) { return find_still_format(file) != nullptr; }

std::vector<std::string> describe_formats() {
  std::vector<std::string> lines;
  lines.reserve(still_formats.size() + 2);
  for (auto const& format : still_formats) {
    lines.push_back(std::string{format.names} + ": " + format.library);
  }
  lines.emplace_back("video, and other stills that it knows: FFmpeg");
  lines.emplace_back("cameras: OpenCV");
  return lines;
}

}  // namespace pxcmp::io
