#include "converge/recording_history.hpp"

#include <algorithm>

namespace pxcmp {
namespace {

void remember(std::deque<std::int64_t>& lengths, std::int64_t length) {
  constexpr std::size_t kept = 8;
  lengths.push_back(length);
  if (lengths.size() > kept) lengths.pop_front();
}

}  // namespace

void recording_history::add_frame(bool repeats) {
  if (!repeats) remember(holds_, std::exchange(hold_, 0));
  ++hold_;
}

void recording_history::end_run(std::int64_t frames) {
  remember(runs_, frames);
  distances_.clear();
}

std::int64_t recording_history::rhythm() const {
  if (runs_.size() < 2) return 1;
  auto sorted = runs_;
  std::sort(sorted.begin(), sorted.end());
  auto const usual = sorted[(sorted.size() - 1) / 2];
  return *std::prev(std::upper_bound(sorted.begin(), sorted.end(), 2 * usual));
}

bool recording_history::stands_still() const {
  return hold_ > 3 && std::ranges::all_of(holds_, [this](auto each) { return hold_ > 2 * each; });
}

gap recording_history::early_reach(std::int64_t quiet) const {
  gap reach;
  for (auto const& [when, distance] : distances_) {
    if (2 * when > quiet) break;
    reach = {std::max(reach.peak, distance.peak), std::max(reach.rms, distance.rms)};
  }
  return reach;
}

}  // namespace pxcmp
