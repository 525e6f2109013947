#include "io/heif/tracks.hpp"

#include <algorithm>
#include <array>

#include "io/heif/full_box.hpp"

namespace pxcmp::io::heif {
namespace {

std::vector<box> children(input_file& file, std::vector<box> const& boxes,
                          std::string const& type) {
  auto const parent = required(file, boxes, type);
  return read_boxes(file, parent.start, parent.end);
}

/// Times and durations have 8 bytes from version 1 on.
int time_bytes(full_box const& header) { return header.version > 0 ? 8 : 4; }

int read_matrix(byte_reader& in) {
  // The signs of the matrix's turning part, for each EXIF orientation.
  constexpr std::array<std::array<int, 4>, 8> turns{{{1, 0, 0, 1},
                                                     {-1, 0, 0, 1},
                                                     {-1, 0, 0, -1},
                                                     {1, 0, 0, -1},
                                                     {0, 1, 1, 0},
                                                     {0, 1, -1, 0},
                                                     {0, -1, -1, 0},
                                                     {0, -1, 1, 0}}};
  std::array<int, 5> signs{};
  for (auto& sign : signs) sign = std::clamp(static_cast<std::int32_t>(in.big(4)), -1, 1);
  auto const* const turn =
      std::find(turns.begin(), turns.end(), std::array{signs[0], signs[1], signs[3], signs[4]});
  return turn != turns.end() ? static_cast<int>(turn - turns.begin()) + 1 : 1;
}

/// A repeating edit list is played until the track's duration is over.
void read_header(input_file& file, std::vector<box> const& boxes, track& into) {
  full_box header{file, required(file, boxes, "tkhd")};
  int const bytes = time_bytes(header);
  header.in.skip(2 * bytes);  // When it was made and changed.
  into.id = header.in.big(4);
  header.in.skip(4);
  auto const duration = header.in.big_long(bytes);
  header.in.skip(16);  // Its layer, group and volume.
  into.orientation = read_matrix(header.in);
  if (find_box(boxes, "edts") == nullptr) return;
  full_box edits{file, required(file, children(file, boxes, "edts"), "elst")};
  if (edits.in.big(4) > 1) file.fail("cannot compare animated AVIF with several edits");
  auto const once = std::max<std::uint64_t>(edits.in.big_long(time_bytes(edits)), 1);
  bool const repeats = (edits.flags & 1) != 0;
  bool const is_endless = duration == ~std::uint64_t{0} >> (64 - 8 * bytes) || duration == 0;
  into.plays = !repeats ? 1 : is_endless ? 0 : (duration - 1) / once + 1;
}

void read_description(full_box list, track& into) {
  auto& in = list.in;
  in.skip(4);
  auto const entries = list.children();
  if (entries.size() != 1 || entries[0].type != "av01") {
    in.file().fail("cannot compare HEIF with a track that is not one AV1 sequence");
  }
  constexpr int size_at = 24;
  constexpr int properties_at = 78;
  in.seek(entries[0].start + size_at);
  into.size = {in.big(2), in.big(2)};
  into.properties = read_boxes(in.file(), entries[0].start + properties_at, entries[0].end);
}

std::vector<sample> read_sizes(full_box list) {
  auto const common = list.in.big(4);
  auto const count = list.count(common == 0 ? 4 : 0);
  require_bytes(list.in.file(), 0, count, common);
  std::vector<sample> samples(count);
  for (auto& each : samples) each.bytes = common != 0 ? common : list.in.big(4);
  return samples;
}

/// Samples lie one after another in chunks. A list of runs says how many each chunk holds.
void locate(input_file& file, std::vector<box> const& tables, std::vector<sample>& samples) {
  int const offset_bytes = find_box(tables, "co64") != nullptr ? 8 : 4;
  full_box chunks{file, required(file, tables, offset_bytes == 8 ? "co64" : "stco")};
  full_box runs{file, required(file, tables, "stsc")};
  auto runs_left = runs.count(12);
  auto const next_run = [&] { return runs_left-- > 0 ? runs.in.big(4) : 0; };
  auto next = samples.begin();
  std::uint32_t per_chunk = 0;
  auto run_start = next_run();
  for (std::uint64_t chunk = 1, last = chunks.count(offset_bytes); chunk <= last; ++chunk) {
    if (chunk == run_start) {
      per_chunk = runs.in.big(4);
      runs.in.skip(4);  // Which description applies.
      run_start = next_run();
    }
    if (per_chunk > samples.end() - next) file.fail("damaged AVIF: a frame has no size");
    auto start = chunks.in.big_long(offset_bytes);
    for (auto const end = next + per_chunk; next != end; start += next++->bytes) {
      if (start > file.size() || next->bytes > file.size() - start) file.fail_cut_short();
      next->start = start;
    }
  }
  if (samples.empty() || next != samples.end()) file.fail("damaged AVIF: a frame has no data");
}

void read_durations(full_box runs, std::vector<sample>& samples) {
  auto next = samples.begin();
  for (auto left = runs.count(8); left > 0; --left) {
    auto const count = std::min<std::int64_t>(runs.in.big(4), samples.end() - next);
    auto const ticks = runs.in.big(4);
    for (auto const end = next + count; next != end; ++next) next->ticks = ticks;
  }
}

std::optional<track> read_track(input_file& file, box const& whole) {
  auto const boxes = read_boxes(file, whole.start, whole.end);
  auto const media = children(file, boxes, "mdia");
  auto const tables = children(file, children(file, media, "minf"), "stbl");
  auto const references =
      find_box(boxes, "tref") != nullptr ? children(file, boxes, "tref") : std::vector<box>{};
  auto const kind_at = required(file, media, "hdlr").start + 8;
  bool const has_pictures =
      file.holds(kind_at, "pict") || file.holds(kind_at, "vide") || file.holds(kind_at, "auxv");
  if (!has_pictures || find_box(references, "thmb") != nullptr) return std::nullopt;

  track found{.is_premultiplied = find_box(references, "prem") != nullptr};
  if (auto const* const owner = find_box(references, "auxl")) {
    found.owner = byte_reader{file, owner->start}.big(4);
  }
  read_header(file, boxes, found);
  full_box clock{file, required(file, media, "mdhd")};
  clock.in.skip(2 * time_bytes(clock));
  found.tick_seconds = 1.0 / std::max(clock.in.big(4), 1U);
  read_description({file, required(file, tables, "stsd")}, found);
  found.samples = read_sizes({file, required(file, tables, "stsz")});
  locate(file, tables, found.samples);
  read_durations({file, required(file, tables, "stts")}, found.samples);
  return found;
}

}  // namespace

std::vector<track> read_tracks(input_file& file, box const& movie) {
  auto const boxes = read_boxes(file, movie.start, movie.end);
  if (find_box(boxes, "mvex") != nullptr) file.fail("cannot compare animated AVIF in fragments");
  std::vector<track> tracks;
  for (auto const& each : boxes) {
    if (each.type != "trak") continue;
    if (auto found = read_track(file, each)) tracks.push_back(std::move(*found));
  }
  return tracks;
}

}  // namespace pxcmp::io::heif
