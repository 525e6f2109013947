// Small videos in every container, cut at every length, as files and through pipes.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include "compare/engine.hpp"
#include "compare/pair_scan.hpp"
#include "io/open_source.hpp"
#include "os/child_process.hpp"
#include "os/deadline.hpp"
#include "pxcmp/streams.hpp"
#include "support/scratch_folder.hpp"

namespace pxcmp {
namespace {

constexpr std::int64_t frame_total = 5;

enum class ending : std::uint8_t {
  marked,  ///< The container tells where it ends.
  open,    ///< What ends after any whole frame or fragment is a sound, shorter video.
};

struct clip {
  std::string name;
  std::string options;
  ending end = ending::marked;
  /// The cuts that may pass with a wrong last frame, as they change only its motion.
  int most_unseen = 0;
};

std::vector<clip> clips() {
  // The encoders' notes on their own settings would be most of each file.
  std::string const h264 = "-c:v libx264 -x264-params b-adapt=0 -bsf:v filter_units=remove_types=6";
  std::string const hevc = "-c:v libx265 -x265-params info=0:log-level=0";
  std::string const av1 = "-c:v libaom-av1 -cpu-used 8 -crf 50";
  std::string const ts = " -pat_period 9 -sdt_period 9";
  return {
      {"index_last.mp4", h264},
      {"index_first.mp4", hevc + " -movflags faststart"},
      {"fragments.mp4", h264 + " -g 3 -movflags frag_keyframe+empty_moov", ending::open},
      {"jpeg.mov", "-c:v mjpeg -q:v 31 -movflags faststart"},
      {"h264.mkv", h264},
      {"ffv1.mkv", "-c:v ffv1 -level 3 -s 8x8"},
      {"live.mkv", hevc + " -live 1 -cluster_size_limit 1", ending::open},
      {"vp9.webm", "-c:v libvpx-vp9 -crf 50"},
      {"av1.webm", av1},
      {"mpeg4.avi", "-c:v mpeg4 -bf 1 -q:v 20"},
      {"h264.ts", h264 + ts, ending::open},
      {"hevc.ts", hevc + " -qp 18" + ts, ending::open},
      {"mpeg2.ts", "-c:v mpeg2video -q:v 12" + ts, ending::open},
      {"mpeg2.mpg", "-c:v mpeg2video -q:v 20 -packetsize 256", ending::open},
      {"h264.flv", h264, ending::open},
      {"wmv.asf", "-c:v wmv2 -q:v 20 -packet_size 200"},
      {"vp8.ogv", "-c:v libvpx -crf 50 -page_duration 1"},
      {"vp8.ivf", "-c:v libvpx -crf 50", ending::open},
      {"raw.y4m", "-s 8x4", ending::open},
      {"mpeg4.nut", "-c:v mpeg4 -q:v 20"},
      {"piped.pngs", "-s 8x4 -c:v png -f image2pipe", ending::open},
      {"cabac.h264", h264, ending::open},
      {"cavlc.h264", h264 + " -coder 0", ending::open},
      {"bare.hevc", hevc, ending::open, 3},
  };
}

/// Each frame differs from all the others.
void encode_all(test::scratch_folder const& folder) {
  std::vector<std::string> words{
      "ffmpeg",
      "-v",
      "error",
      "-f",
      "lavfi",
      "-i",
      fmt::format("testsrc2=64x64:10,trim=end_frame={},hue=h=40*n,scale=32:32", frame_total)};
  for (auto const& each : clips()) {
    std::istringstream options{each.options};
    for (std::string word; options >> word;) words.push_back(word);
    words.push_back(folder.file(each.name));
  }
  process_family family;
  child_process const ffmpeg{words, family};
  REQUIRE(deadline{}.wait_for({ffmpeg.exit_descriptor()}));
  REQUIRE(ffmpeg.failure().value_or("") == "");
}

/// Bytes under a name, in a file or in a pipe that can be read once.
class served {
 public:
  served(std::span<std::byte const> bytes, bool is_piped) {
    std::array<int, 2> ends{};
    if (is_piped) {
      REQUIRE(pipe(ends.data()) == 0);
    } else {
      ends[0] = memfd_create("cut", 0);
      ends[1] = dup(ends[0]);
    }
    reading_ = file_descriptor{ends[0]};
    file_descriptor const writing{ends[1]};
    REQUIRE(::write(writing.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  }

  [[nodiscard]] std::string name() const { return fmt::format("/dev/fd/{}", reading_.get()); }

 private:
  file_descriptor reading_;
};

std::vector<frame> frames_of(std::string const& name) {
  auto const source = io::open_source({std::make_shared<io::input_file>(name)});
  std::vector<frame> frames;
  while (auto next = io::read_frame(*source)) frames.push_back(std::move(*next));
  return frames;
}

/// Frames that were to be shown between others may be lost, since they are stored after them.
bool are_among(std::vector<frame> const& some, std::vector<frame> const& all) {
  scan_engine engine{{.device = {device_choice::kind::cpu}, .threads = 1}};
  auto next = some.begin();
  for (auto const& each : all) {
    if (next != some.end() && compare_frames(engine, *next, each, {}).passed()) ++next;
  }
  return next == some.end();
}

// Each of these reads the cut video to its end, and returns the number of its frames.

std::int64_t by_pair(std::string const& cut, std::string const& other,
                     comparator_settings const& settings) {
  auto const result = comparator{settings}.compare_files(cut, other);
  if (result.frames_a != result.frames_b) CHECK(result.reason == difference_kind::frames);
  return result.frames_a.value();
}

std::int64_t by_changes(std::string const& cut, comparator_settings const& settings) {
  std::int64_t last = 0;
  static_cast<void>(find_changes(cut, [&](auto const& range) { last = range.last_frame; },
                                 {.settings = settings}));
  return last + 1;
}

std::int64_t by_converge(std::string const& cut, comparator_settings const& settings) {
  auto const result = converge_stream(cut, {.settings = settings});
  if (result.error) throw error{*result.error};
  CHECK(result.status == outcome::ended);
  return result.steps.value() + 1;
}

constexpr std::size_t job_count = 16;

/// Each command, on a file and on a pipe, with threads and without. Returns 0 for an error, which
/// must name the cut video.
std::int64_t run_job(std::size_t number, std::span<std::byte const> bytes,
                     std::string const& whole) {
  CAPTURE(number);
  bool const is_piped = number % 2 == 1;
  comparator_settings const settings{{device_choice::kind::cpu}, number / 2 % 2 == 1 ? 2 : 1};
  served const cut{bytes, is_piped};
  try {
    if (number / 4 == 0) return by_pair(cut.name(), whole, settings);
    if (number / 4 == 1) return by_pair(cut.name(), served{bytes, is_piped}.name(), settings);
    return number / 4 == 2 ? by_changes(cut.name(), settings) : by_converge(cut.name(), settings);
  } catch (error const& failure) {
    std::string const message = failure.what();
    CAPTURE(message);
    CHECK(message.starts_with("/dev/fd/"));
    CHECK(message.find('\n') == std::string::npos);
    return 0;
  }
}

#ifdef __SANITIZE_ADDRESS__
/// Every length would take minutes here, and the plain build tries them all.
constexpr std::size_t length_step = 7;
#else
constexpr std::size_t length_step = 1;
#endif

void check_every_cut(clip const& video, std::string const& path) {
  // The jobs take turns at finding an error, unless this asks for all of them at every length.
  bool const is_thorough = std::getenv("PXCMP_EVERY_JOB") != nullptr;
  auto const content = io::input_file{path}.read_all();
  auto const whole = frames_of(path);
  for (std::size_t job = 0; job < job_count; ++job) {
    CHECK(run_job(job, content.bytes(), path) == frame_total);
  }
  int unseen = 0;
  for (std::size_t length = 0; length < content.bytes().size(); length += length_step) {
    CAPTURE(length);
    auto const bytes = content.bytes().first(length);
    std::set<std::int64_t> counts{0, run_job(length % job_count, bytes, path)};
    for (std::size_t job = 0; job < job_count && (is_thorough || counts.size() > 1); ++job) {
      counts.insert(run_job(job, bytes, path));
    }
    if (counts.size() == 1) continue;
    auto const frames = frames_of(served{bytes, false}.name());
    CHECK(counts == std::set<std::int64_t>{0, std::ssize(frames)});
    CHECK((video.end == ending::open || frames.size() == frame_total));
    if (!are_among(frames, whole)) CHECK(++unseen <= video.most_unseen);
  }
}

TEST_CASE("a video cut at any length is an error, or has only whole frames") {
  test::scratch_folder const folder;
  encode_all(folder);
  for (auto const& video : clips()) {
    CAPTURE(video.name);
    check_every_cut(video, folder.file(video.name));
  }
}

}  // namespace
}  // namespace pxcmp
