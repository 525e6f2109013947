#include "loops/naive_loop.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#include <doctest/doctest.h>

#include "compare/engine.hpp"
#include "converge/driver.hpp"
#include "support/scratch_folder.hpp"

namespace pxcmp::test {
namespace {

using bytes = std::vector<char>;

bytes copy_of(image_view const& state) {
  auto const* const data = static_cast<char const*>(state.data);
  return {data, data + state.size.pixels() * state.format.pixel_bytes()};
}

class naive_states final : public state_source {
 public:
  naive_states(image_view const& state, std::function<void()> step)
      : state_{state}, step_{std::move(step)} {}

  std::optional<frame> next(deadline const& /*until*/) override {
    if (latest) step_();
    before = std::exchange(latest, std::make_shared<bytes>(copy_of(state_)));
    auto copy = frame_of({latest->data(), state_.size, state_.format});
    copy.pixels.owner = latest;
    return copy;
  }

  std::shared_ptr<bytes> latest;
  std::shared_ptr<bytes> before;

 private:
  image_view state_;
  std::function<void()> step_;
};

/// The trace's step, changed, max_delta and rmse, row after row.
std::vector<double> figures_in(std::string const& trace) {
  std::ifstream file{trace};
  std::vector<double> figures;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::istringstream cells{line};
    std::string cell;
    for (int column = 0; std::getline(cells, cell, ','); ++column) {
      if (column != 1) figures.push_back(cell.empty() ? -1 : std::strtod(cell.c_str(), nullptr));
    }
  }
  return figures;
}

bool agree(double a, double b) { return a == b || std::abs(a - b) <= 1e-9 * std::abs(a); }

}  // namespace

converge_options random_options(std::mt19937& random, extent size, double unit) {
  auto const below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  converge_options options{.max_steps = 20 + below(60)};
  auto& comparing = options.comparing;
  if (below(2) == 0) comparing.tolerance = {unit * static_cast<double>(1 + below(8))};
  if (below(2) == 0) comparing.allow = percent(static_cast<double>(below(100)) / 10);
  if (below(3) == 0) {
    rect const area{below(size.width), below(size.height), 1 + below(size.width),
                    1 + below(size.height)};
    if (area != rect{0, 0, size.width, size.height}) comparing.ignore = {area};
  }
  comparing.ignore_alpha = below(2) == 0;
  if (below(4) == 0) options.stable = {.states = 1 + below(20)};
  options.settings.threads = 1 + static_cast<int>(below(3));
  return options;
}

convergence check_against_naive(image_view const& state, std::function<void()> const& naive_step,
                                std::function<convergence(converge_options const&)> const& run,
                                converge_options options) {
  scratch_folder const folder;
  auto const start = copy_of(state);
  auto reference = options;
  reference.settings = {.device = {device_choice::kind::cpu}, .threads = 1};
  reference.trace = folder.file("expected.csv");
  naive_states naive{state, naive_step};
  scan_engine engine{reference.settings};
  auto expected = converge_frames(naive, engine, {}, reference);

  // Without a trace, a loop measures less and takes other paths.
  for (auto const& trace : {std::string{}, folder.file("found.csv")}) {
    std::memcpy(const_cast<void*>(state.data), start.data(), start.size());
    options.trace = trace;
    auto const found = run(options);
    CHECK(found.error.value_or("") == "");
    CHECK(found.status == expected.status);
    CHECK(found.steps.value_or(-1) == expected.steps.value_or(-1));
    CHECK(found.converged_at == expected.converged_at);
    CHECK(found.period == expected.period);
    CHECK(found.changed == expected.changed);
    CHECK(found.max_delta == expected.max_delta);
    CHECK(copy_of(state) == *(expected.status == outcome::diverged ? naive.before : naive.latest));
  }
  auto const found = figures_in(options.trace);
  auto const wanted = figures_in(reference.trace);
  CHECK(std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(), agree));
  return expected;
}

}  // namespace pxcmp::test
