// The containers and codecs that are read as video. tests/cli/test_video_formats.py holds each to
// an independent decoder or to its source pixels, and fails if one is listed here without that.
#pragma once

#include <array>
#include <string_view>

namespace pxcmp::io::video {

struct container {
  /// The first of FFmpeg's names for it.
  std::string_view demuxer;
  std::string_view name;
  /// Lower case, the usual one first.
  std::string_view extensions;
  /// Otherwise a parser finds where frames end, and only decoding shows whether the last is whole.
  bool has_packet_lengths = true;
};

inline constexpr std::array containers = std::to_array<container>({
    {"mov", "MP4, MOV", "mp4 mov m4v 3gp"},
    {"matroska", "Matroska, WebM", "mkv webm"},
    {"avi", "AVI", "avi"},
    // In most folders, "ts" and "mts" are TypeScript.
    {"mpegts", "MPEG-TS", "m2ts", false},
    {"mpeg", "MPEG-PS", "mpg mpeg vob", false},
    {"mxf", "MXF", "mxf"},
    {"nut", "NUT", "nut"},
    {"yuv4mpegpipe", "Y4M", "y4m"},
    {"ivf", "IVF", "ivf"},
    {"flv", "FLV", "flv"},
    {"asf", "ASF", "wmv asf"},
    {"ogg", "Ogg", "ogv"},
    {"dv", "DV", "dv"},
    {"h264", "bare H.264", "h264 264", false},
    {"hevc", "bare HEVC", "hevc h265 265", false},
    {"obu", "bare AV1", "obu"},
    {"mpegvideo", "bare MPEG-1 and MPEG-2", "m1v m2v", false},
    {"m4v", "bare MPEG-4", "", false},
    {"h263", "bare H.263", "h263", false},
    {"vc1", "bare VC-1", "vc1", false},
    {"dnxhd", "bare DNxHD", "dnxhd", false},
});

/// By FFmpeg's names.
inline constexpr std::array codecs = std::to_array<std::string_view>({
    // For delivery
    "h264",
    "hevc",
    "av1",
    "vp8",
    "vp9",
    "mpeg1video",
    "mpeg2video",
    "mpeg4",
    "theora",
    "h261",
    "h263",
    "flv1",
    "msmpeg4v2",
    "msmpeg4v3",
    "wmv1",
    "wmv2",
    "wmv3",
    "vc1",
    "svq1",
    "cinepak",
    "msvideo1",
    // For cameras and editing
    "mjpeg",
    "jpeg2000",
    "prores",
    "dnxhd",
    "cfhd",
    "dvvideo",
    "speedhq",
    "hap",
    "dirac",
    // Lossless
    "rawvideo",
    "v210",
    "v308",
    "v410",
    "r210",
    "r10k",
    "ffv1",
    "huffyuv",
    "ffvhuff",
    "utvideo",
    "magicyuv",
    "png",
    "jpegls",
    "qtrle",
    "zmbv",
    "flashsv",
});

}  // namespace pxcmp::io::video
