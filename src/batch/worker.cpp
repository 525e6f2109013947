#include "batch/worker.hpp"

#include <algorithm>
#include <limits>

namespace pxcmp::batch {
namespace {

/// Two whole frames of 8-bit RGBA. Readers that give strips hold less, and deep samples take more.
std::int64_t bytes_for(extent frame) {
  constexpr std::int64_t bytes_per_pixel = 8;
  constexpr auto most_pixels = std::numeric_limits<std::int64_t>::max() / bytes_per_pixel;
  return std::min(frame.pixels(), most_pixels) * bytes_per_pixel;
}

/// In a list, "-" is a file like any other: standard input may be the list itself.
std::string local_file(std::string const& name) { return name == "-" ? "./-" : name; }

}  // namespace

comparator& worker::comparator_with(int threads) {
  auto& kept = threads == 1 ? alone_ : helped_;
  if (!kept || (threads > 1 && threads != helped_threads_)) {
    auto settings = options_.settings;
    settings.threads = threads;
    kept.emplace(settings);
    if (threads > 1) helped_threads_ = threads;
  }
  return *kept;
}

pair_result worker::answer(job const& pair, int threads) {
  if (pair.status) return {pair.a, pair.b, *pair.status, std::nullopt, pair.error};
  return pair_result::of(pair.a, pair.b, [&] { return compare(pair, threads); });
}

comparison worker::compare(job const& pair, int threads) {
  memory_budget::claim held{memory_};
  auto reading = options_.reading;
  reading.before_frame = [&held](extent frame) { held.raise_to(bytes_for(frame)); };
  try {
    return comparator_with(threads).compare_files(local_file(pair.a), local_file(pair.b),
                                                  options_.comparing, reading);
  } catch (usage_error const& failure) {
    // An option that does not suit these images: among thousands, say which they are.
    throw file_error{pair.a, failure.what()};
  }
}

}  // namespace pxcmp::batch
