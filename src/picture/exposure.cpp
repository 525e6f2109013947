#include "picture/exposure.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "picture/display.hpp"

namespace pxcmp::picture {
namespace {

/// The least step, as a share of black to white, that is easy to see.
constexpr double visible_step = 1.0 / 32;
/// Another channel is shown only if it changed this many times as much as the colours did.
constexpr double colour_preference = 4;

/// A finite value for NaN or infinity, on the side of `other` on which it is drawn.
double stand_in(double sample, double other) {
  if (std::isfinite(sample)) return sample;
  auto const base = std::isfinite(other) ? other : 0;
  auto const gap = std::max(std::abs(base), 1.0);
  return sample > 0 ? base + gap : base - gap;
}

/// Whole numbers in full, and others with enough digits to tell the two apart.
std::string range_text(double from, double to) {
  auto const largest = std::max(std::abs(from), std::abs(to));
  bool const are_whole = from == std::floor(from) && to == std::floor(to) && largest < 1e10;
  auto const digits = are_whole ? 10 : std::fmin(3 + std::log10(largest / (to - from)), 17);
  auto const precision = static_cast<int>(std::max(3.0, digits));
  return fmt::format("{:.{}g} to {:.{}g}", from, precision, to, precision);
}

}  // namespace

std::string exposure::label() const {
  auto names = plan.channels[channels[0]].name;
  for (int c = 1; c < 3 && channels[c] != channels[0]; ++c) {
    names += ',' + plan.channels[channels[c]].name;
  }
  return names + ' ' + range_text(black, white);
}

std::optional<change_survey> change_survey::of(pixel_layout const& a, pixel_layout const& b,
                                               bool ignore_alpha) {
  if (has_yuv_samples(a.model) || has_yuv_samples(b.model) || holds_inks(a)) return std::nullopt;
  auto plan = plan_channels(a, b, false);
  if (!plan) return std::nullopt;
  auto const& layout = b.model == colour_model::rgb ? b : a;
  auto colours = colour_channels(layout);
  for (auto& channel : colours) {
    channel = std::max(0, position_of(plan->channels, layout.channels[channel].name));
  }
  auto const usual_channels =
      (colours[0] == colours[1] ? 1 : 3) + (position_of(plan->channels, alpha_name) > 0 ? 1 : 0);
  if (plan->work == work_type::u8 && std::ssize(plan->channels) == usual_channels && !a.is_array &&
      !b.is_array) {
    return std::nullopt;
  }
  return change_survey{std::move(*plan), colours, ignore_alpha};
}

change_survey::change_survey(channel_plan plan, std::array<int, 3> colours, bool ignore_alpha)
    : plan_{std::move(plan)},
      readers_{sample_reader{plan_, 0}, sample_reader{plan_, 1}},
      colours_{colours},
      alpha_{position_of(plan_.channels, alpha_name)},
      ignore_alpha_{ignore_alpha},
      changes_(plan_.channels.size()) {
  if (is_colour(alpha_)) alpha_ = -1;
}

bool change_survey::is_colour(int channel) const {
  return std::find(colours_.begin(), colours_.end(), channel) != colours_.end();
}

void change_survey::add(strip const& a, point start_a, strip const& b, point start_b,
                        std::int64_t count) {
  readers_[0].bind(a);
  readers_[1].bind(b);
  constexpr std::int64_t longest = cpu::span_pixels<double>;
  for (std::int64_t x = 0; x < count; x += longest) {
    auto const length = static_cast<int>(std::min(longest, count - x));
    add_span({{start_a.x + x, start_a.y}, length}, {{start_b.x + x, start_b.y}, length});
  }
}

void change_survey::add_span(cpu::span in_a, cpu::span in_b) {
  std::array<cpu::span_array<double>, 2> scratch;
  auto const read = [&](int channel) {
    return std::pair{readers_[0].read(channel, in_a, scratch[0]),
                     readers_[1].read(channel, in_b, scratch[1])};
  };
  auto const range = plan_.full_range;
  auto const clipped = [range](double sample) { return sample > 0 ? std::min(sample, range) : 0; };

  cpu::span_array<double> opacity;
  std::fill_n(opacity.begin(), in_a.count, 1);
  if (alpha_ >= 0) {
    auto const [a, b] = read(alpha_);
    for (int i = 0; i < in_a.count; ++i) opacity[i] = clipped(std::fmax(a[i], b[i])) / range;
  }
  for (int c = 0; c < std::ssize(changes_); ++c) {
    if (c == alpha_ && ignore_alpha_) continue;
    bool const in_colour = is_colour(c);
    auto& found = changes_[in_colour ? colours_[0] : c];
    auto const [a, b] = read(c);
    for (int i = 0; i < in_a.count; ++i) {
      if (distance(a[i], b[i]) == 0) continue;
      double const share = in_colour ? opacity[i] : c == alpha_ ? 1 : 0;
      found.add(stand_in(a[i], b[i]), stand_in(b[i], a[i]),
                share * std::abs(clipped(a[i]) - clipped(b[i])));
    }
  }
}

void change_survey::changes::add(double a, double b, double shown) {
  auto const [less, more] = std::minmax(a, b);
  low = std::min(low, less);
  high = std::max(high, more);
  sum += more - less;
  shown_sum += shown;
  if (more - less <= peak) return;
  peak = more - less;
  peak_base = less;
  shown_peak = shown;
}

double change_survey::changes::weight() const {
  return sum == 0 ? 0 : sum / std::max(std::abs(low), std::abs(high));
}

std::optional<exposure> change_survey::choice() const {
  int best = colours_[0];
  double to_beat = colour_preference * changes_[best].weight();
  for (int c = 0; c < std::ssize(changes_); ++c) {
    if (changes_[c].weight() <= to_beat) continue;
    best = c;
    to_beat = changes_[c].weight();
  }
  auto const& found = changes_[best];
  bool const is_seen =
      2 * found.shown_sum >= found.sum && found.shown_peak >= visible_step * plan_.full_range;
  if (found.sum == 0 || is_seen) return std::nullopt;

  // The widest range in which the largest change is easy to see.
  constexpr int margin = 4;
  std::array const ranges{std::pair{std::min(found.low, 0.0), std::max(found.high, 0.0)},
                          std::pair{found.low, found.high},
                          std::pair{found.peak_base - margin * found.peak,
                                    found.peak_base + (margin + 1) * found.peak}};
  auto const [black, white] = *std::find_if(ranges.begin(), ranges.end() - 1, [&](auto range) {
    return found.peak >= 2 * visible_step * (range.second - range.first);
  });
  return exposure{plan_, is_colour(best) ? colours_ : std::array{best, best, best}, black, white};
}

}  // namespace pxcmp::picture
