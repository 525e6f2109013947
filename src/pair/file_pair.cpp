#include "pair/file_pair.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "compare/pair_scan.hpp"
#include "io/open_frames.hpp"
#include "io/png/png_reader.hpp"
#include "io/upright.hpp"
#include "pair/file_cursor.hpp"
#include "pair/read_ahead.hpp"
#include "split/video_pair.hpp"

namespace pxcmp {
namespace {

/// A file of this size takes longer to decode than a thread takes to start.
constexpr std::uint64_t bytes_worth_a_thread = 32 << 10;

void compare_frame(pair_scan& scan, file_cursor& a, file_cursor& b) {
  auto const overlap = scan.begin_frame(a.header(), b.header());
  for (std::int64_t row = 0; row < overlap.size.height && !scan.decided();) {
    auto const& rows_a = a.advance_to(row + overlap.start_a.y);
    auto const& rows_b = b.advance_to(row + overlap.start_b.y);
    scan.add_rows(rows_a, rows_b);
    row = std::min(rows_a.bottom() - overlap.start_a.y, rows_b.bottom() - overlap.start_b.y);
  }
  scan.end_frame();
}

void show_to(pair_observer* observer, pair_scan& scan, file_cursor& a, file_cursor& b) {
  a.show_to(observer);
  b.show_to(observer);
  scan.watch(observer == nullptr ? row_watcher{} : [observer](compared_rows const& rows) {
    observer->add_compared(rows);
  });
}

comparison compare_all_frames(scan_engine const& engine, pair_scan& scan, read_ahead& files,
                              compare_goal goal, std::optional<std::int64_t> expected_frames,
                              pair_observer* observer) {
  file_cursor a{files, 0};
  file_cursor b{files, 1};
  auto const end_observed_frame = [&](bool differs) {
    if (observer == nullptr) return;
    a.finish_frame();
    b.finish_frame();
    observer->end_frame(differs);
    if (differs) show_to(observer = nullptr, scan, a, b);
  };
  show_to(observer, scan, a, b);
  bool more_a = a.next_frame();
  bool more_b = b.next_frame();
  while (more_a && more_b) {
    compare_frame(scan, a, b);
    end_observed_frame(scan.differs());
    if (scan.decided()) return scan.finish(std::nullopt, std::nullopt);
    engine.report({a.frames(), expected_frames});
    more_a = a.next_frame();
    more_b = b.next_frame();
  }
  if (more_a != more_b) end_observed_frame(true);
  if (goal == compare_goal::statistics) {
    for (auto& longer = more_a ? a : b; more_a || more_b;) {
      engine.report({longer.frames(), expected_frames});
      if (!longer.next_frame()) more_a = more_b = false;
    }
  }
  return scan.finish(more_a ? std::nullopt : std::optional{a.frames()},
                     more_b ? std::nullopt : std::optional{b.frames()});
}

std::optional<comparison> skip_identical_png(scan_engine const& engine, pair_scan& scan,
                                             io::open_request const& a, io::open_request const& b) {
  if (a.options.reader != reader_choice::automatic) return std::nullopt;
  auto const header = io::identical_png(a, *b.file);
  if (!header) return std::nullopt;
  engine.log(
      fmt::format("{}, {}: the same sound PNG, not decoded", a.file->name(), b.file->name()));
  scan.begin_frame(*header, *header);
  scan.end_frame();
  scan.add_note(note::not_decoded());
  return scan.finish(1, 1);
}

io::open_request request_for(scan_engine const& engine, std::string const& name,
                             compare_options const& options, read_options const& reading) {
  auto file = io::open_input(name);
  if (io::is_camera(name)) file->fail("a camera never ends; use changes or converge");
  // Two files are decoded at once, but the frames of pipes in turn.
  int const threads = file->seekable() ? (engine.threads() + 1) / 2 : engine.threads();
  return {.file = std::move(file),
          .options = reading,
          .threads = threads,
          .may_stop_early = options.goal != compare_goal::statistics,
          .workers = engine.workers()};
}

read_ahead::input open_input(scan_engine const& engine, io::open_request const& request) {
  auto source = io::open_frames(request);
  engine.log(fmt::format("{}: {}", request.file->name(), source->description()));
  return {std::move(source), !request.file->seekable()};
}

bool is_large(io::input_file& file) {
  return file.seekable() && file.size() >= bytes_worth_a_thread;
}

}  // namespace

comparison compare_file_pair(scan_engine& engine, std::string const& name_a,
                             std::string const& name_b, compare_options const& options,
                             read_options const& reading, pair_observer* observer) {
  if (name_a == "-" && name_b == "-") throw usage_error{"only one file can be standard input"};
  pair_scan scan{engine, options};
  auto const a = request_for(engine, name_a, options, reading);
  auto const b = request_for(engine, name_b, options, reading);
  if (auto same = skip_identical_png(engine, scan, a, b)) return std::move(*same);

  if (observer != nullptr) observer->open(a, b);
  auto input_a = open_input(engine, a);
  auto input_b = open_input(engine, b);
  if (!options.ignore_tags) io::turn_alike(input_a.source, a, input_b.source, b);
  auto split = compare_split(engine, *input_a.source, *input_b.source, options);
  if (split && (observer == nullptr || (split->passed() && split->changed == 0))) {
    return std::move(*split);
  }
  auto const expected_frames =
      std::max(input_a.source->expected_frames(), input_b.source->expected_frames());
  read_ahead files{std::move(input_a), std::move(input_b), *engine.workers()};
  // Some readers decode a whole frame before they tell its size.
  if (!a.may_stop_early && (is_large(*a.file) || is_large(*b.file))) files.start_helpers();
  if (!split)
    return compare_all_frames(engine, scan, files, options.goal, expected_frames, observer);

  // The figures are known, but the observer needs the frames in turn, up to the first that differs.
  auto until_different = options;
  until_different.goal = compare_goal::verdict;
  pair_scan observed{engine, until_different};
  compare_all_frames(engine, observed, files, until_different.goal, expected_frames, observer);
  return std::move(*split);
}

}  // namespace pxcmp
