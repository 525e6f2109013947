#include <utility>

#include "compare/engine.hpp"
#include "compare/file_pair.hpp"
#include "compare/pair_scan.hpp"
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

void comparator::expect_more(std::int64_t pairs) { engine_->expect_more(pairs); }

comparison compare(image_view const& a, image_view const& b, compare_options const& options,
                   cuda_stream stream) {
  thread_local comparator shared;
  return shared.compare(a, b, options, stream);
}

}  // namespace pxcmp
