#include <utility>

#include "compare/engine.hpp"
#include "compare/pair_scan.hpp"
#include "pair/file_pair.hpp"
#include "picture/first_difference.hpp"
#include "picture/picture_path.hpp"
#include "pxcmp/compare.hpp"

namespace pxcmp {

comparator::comparator(comparator_settings settings)
    : engine_{std::make_unique<scan_engine>(std::move(settings))} {}

comparator::comparator(comparator&&) noexcept = default;
comparator& comparator::operator=(comparator&&) noexcept = default;
comparator::~comparator() = default;

comparison comparator::compare(image_view const& a, image_view const& b,
                               compare_options const& options, cuda_stream stream) {
  auto& views = engine_->views();
  return compare_frames(*engine_, views[0].of(a), views[1].of(b), options, stream);
}

comparison comparator::compare_files(std::string const& a, std::string const& b,
                                     compare_options const& options, read_options const& reading) {
  return compare_file_pair(*engine_, a, b, options, reading);
}

comparison compare_and_show(comparator& tool, std::string const& a, std::string const& b,
                            picture_options const& showing, compare_options const& options,
                            read_options const& reading) {
  if (!showing.regions && showing.path.empty()) return tool.compare_files(a, b, options, reading);
  if (!showing.path.empty()) picture::check_path(showing, a, b);
  picture::first_difference observer{*tool.engine_, showing, options};
  auto result = compare_file_pair(*tool.engine_, a, b, options, reading, &observer);
  observer.complete(result);
  return result;
}

void comparator::expect_more(std::int64_t pairs) { engine_->expect_more(pairs); }

comparison compare(image_view const& a, image_view const& b, compare_options const& options,
                   cuda_stream stream) {
  thread_local comparator shared;
  return shared.compare(a, b, options, stream);
}

}  // namespace pxcmp
