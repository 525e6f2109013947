#include "converge/change_finder.hpp"

#include <utility>

#include "compare/pair_scan.hpp"

namespace pxcmp {
namespace {

rect all_of(extent size) { return {0, 0, size.width, size.height}; }

}  // namespace

change_finder::change_finder(engine& tools, compare_options options, cuda_stream stream)
    : tools_{tools}, options_{std::move(options)}, stream_{stream} {}

frame_change change_finder::add(frame const& next) {
  // The first frame meets itself, which refuses an ignored area or a mask that does not fit.
  if (!anchor_) anchor_ = next;
  auto const area = changed_area(next);
  if (area) anchor_ = next;
  run_box_ = area && run_box_ ? enclosing(*area, *run_box_) : area;
  return {next.header.time, run_box_};
}

void change_finder::set_anchor(frame anchor) {
  anchor_ = std::move(anchor);
  run_box_.reset();
}

std::optional<rect> change_finder::changed_area(frame const& next) {
  // In most footage the box soon cannot grow, and from then on the first changed pixel will do.
  bool const is_box_full = run_box_ == all_of(next.header.size);
  options_.goal = is_box_full ? compare_goal::verdict : compare_goal::statistics;
  pair_scan scan{tools_, options_, stream_};
  scan.seek_changes_only();
  scan.add_frames(*anchor_, next);
  auto const result = scan.finish(1, 1);
  if (result.passed()) return std::nullopt;
  if (result.reason == difference_kind::pixels && !is_box_full) return result.box;
  return enclosing(all_of(result.size_a), all_of(result.size_b));
}

}  // namespace pxcmp
