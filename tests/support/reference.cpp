#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "pxcmp/pixel_mask.hpp"

namespace pxcmp::test {
namespace {

bool is_unsigned(sample_type type) {
  return type == sample_type::u8 || type == sample_type::u16 || type == sample_type::u32;
}
bool is_float(sample_type type) {
  return type == sample_type::f16 || type == sample_type::f32 || type == sample_type::f64;
}
double span_of(sample_type type) { return std::pow(256.0, size_of(type)) - 1; }
bool has_alpha(pixel_format format) { return format.channels == 2 || format.channels >= 4; }

/// `value` of type `own`, in the units that it shares with `other`.
double widened(double value, sample_type own, sample_type other) {
  if (!is_unsigned(own) || own == sample_type::u32 || other == sample_type::u32) return value;
  if (other == sample_type::f64) return value / span_of(own);
  if (is_float(other)) return static_cast<float>(value / span_of(own));
  return is_unsigned(other) ? value * std::max(1.0, span_of(other) / span_of(own)) : value;
}

/// The two images, with the channels that they have once both are widened.
class image_pair {
 public:
  image_pair(test_image const& a, test_image const& b, bool ignore_alpha) : a_{a}, b_{b} {
    int const most = std::max(a.format().channels, b.format().channels);
    names = most < 3 ? std::vector<std::string>{"Y"} : std::vector<std::string>{"R", "G", "B"};
    if ((has_alpha(a.format()) || has_alpha(b.format())) && !ignore_alpha) names.emplace_back("A");
    for (int c = 4; c < most; ++c) names.push_back("C" + std::to_string(c));
  }

  [[nodiscard]] double full_range() const {
    auto const one = a_.format().sample;
    auto const other = b_.format().sample;
    return is_float(one) || is_float(other) ? 1 : std::max(span_of(one), span_of(other));
  }
  /// The coarser float type, if there is any.
  [[nodiscard]] std::optional<sample_type> float_type() const {
    for (auto const type : {sample_type::f16, sample_type::f32, sample_type::f64}) {
      if (a_.format().sample == type || b_.format().sample == type) return type;
    }
    return std::nullopt;
  }
  [[nodiscard]] double a(point place, int channel) const { return value(a_, b_, place, channel); }
  [[nodiscard]] double b(point place, int channel) const { return value(b_, a_, place, channel); }

  std::vector<std::string> names;

 private:
  [[nodiscard]] double value(test_image const& own, test_image const& other, point place,
                             int channel) const {
    auto const& name = names[channel];
    auto const format = own.format();
    auto const other_type = other.format().sample;
    if (name == "A" && !has_alpha(format)) {
      double const top =
          is_unsigned(other_type) ? span_of(other_type) : std::floor(span_of(other_type) / 2);
      return widened(is_float(other_type) ? 1 : top, other_type, format.sample);
    }
    int stored = format.channels < 3 ? 0 : channel;
    if (name == "A") stored = format.channels == 2 ? 1 : 3;
    if (name[0] == 'C') stored = std::stoi(name.substr(1));
    return widened(own.get(place, stored), format.sample, other_type);
  }

  test_image const& a_;
  test_image const& b_;
};

double gap_between(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a) || std::isnan(b) ? HUGE_VAL : std::abs(a - b);
}

/// How many values of `type` lie between 0 and `value`, with its sign.
long double steps_from_zero(double value, sample_type type) {
  int const fraction_bits = type == sample_type::f16 ? 10 : type == sample_type::f32 ? 23 : 52;
  int const least_power = type == sample_type::f16 ? -14 : type == sample_type::f32 ? -126 : -1022;
  int const power = value == 0 ? least_power : std::max(std::ilogb(value), least_power);
  auto const octaves = power - least_power + std::ldexp(std::abs(1.0L * value), -power);
  return std::copysign(std::ldexp(octaves, fraction_bits), value);
}

bool is_close(double a, double b, image_pair const& pair, compare_options const& options) {
  double const tolerance = options.tolerance.is_percent
                               ? options.tolerance.value * pair.full_range() / 100
                               : options.tolerance.value;
  double const gap = gap_between(a, b);
  if (gap == 0 || std::isinf(gap)) return gap == 0;
  if (gap <= tolerance + options.rtol * std::abs(a)) return true;
  if (options.ulps == 0) return false;
  auto const type = pair.float_type().value();
  return std::abs(steps_from_zero(a, type) - steps_from_zero(b, type)) <= options.ulps;
}

/// Stored samples, each added once.
struct sample_sums {
  double count = 0;
  std::int64_t changed = 0;
  double largest = 0;
  long double sum = 0;
  long double squares = 0;

  void add(double gap, bool is_change) {
    ++count;
    changed += is_change ? 1 : 0;
    largest = std::max(largest, gap);
    sum += gap;
    squares += gap * gap;
  }

  [[nodiscard]] channel_figures figures(std::string const& name, double full_range) const {
    double const rmse = std::sqrt(static_cast<double>(squares) / count);
    return {name,    changed,
            largest, static_cast<double>(sum) / count,
            rmse,    20 * std::log10(full_range / rmse)};
  }
};

bool is_ignored(compare_options const& options, point place) {
  return (options.mask && options.mask->contains(place)) ||
         std::any_of(options.ignore.begin(), options.ignore.end(), [&](rect const& area) {
           return place.x >= area.x && place.x < area.x + area.width && place.y >= area.y &&
                  place.y < area.y + area.height;
         });
}

void extend(std::optional<rect>& box, point place) {
  auto const old = box.value_or(rect{place.x, place.y, 1, 1});
  auto const x = std::min(old.x, place.x);
  auto const y = std::min(old.y, place.y);
  box = rect{x, y, std::max(old.x + old.width, place.x + 1) - x,
             std::max(old.y + old.height, place.y + 1) - y};
}

/// Fills in every figure.
void measure(image_pair const& pair, extent size, compare_options const& options,
             std::vector<extent> const& sampling, comparison& result) {
  sample_sums all;
  std::vector<sample_sums> channels(pair.names.size());
  std::int64_t nan_a = 0;
  std::int64_t nan_b = 0;
  double largest_finite = 0;
  double largest_relative = 0;
  std::set<std::tuple<int, std::int64_t, std::int64_t>> counted;
  for (std::int64_t index = 0; index < size.pixels(); ++index) {
    point const place{index % size.width, index / size.width};
    if (is_ignored(options, place)) continue;
    ++*result.total;
    bool changed = false;
    for (int c = 0; c < std::ssize(pair.names); ++c) {
      double const a = pair.a(place, c);
      double const b = pair.b(place, c);
      double const gap = gap_between(a, b);
      bool const is_change = !is_close(a, b, pair, options);
      auto const here = [&] {
        return sample_change{0, {}, index, place.x, place.y, pair.names[c], a, b};
      };
      if (gap > all.largest) result.worst = here();
      if (c >= std::ssize(sampling) ||
          counted.emplace(c, place.x / sampling[c].width, place.y / sampling[c].height).second) {
        all.add(gap, is_change);
        channels[c].add(gap, is_change);
        nan_a += static_cast<int>(std::isnan(a));
        nan_b += static_cast<int>(std::isnan(b));
      }
      if (gap > 0 && std::isfinite(gap)) {
        largest_finite = std::max(largest_finite, gap);
        largest_relative = std::max(largest_relative, gap / std::abs(a));
      }
      if (is_change && !result.first) result.first = here();
      changed |= is_change;
    }
    if (changed) extend(result.box, place);
    *result.changed += changed ? 1 : 0;
  }
  if (result.total == 0) return;
  auto const whole = all.figures("", pair.full_range());
  result.max_delta = whole.max_delta;
  result.mae = whole.mae;
  result.rmse = whole.rmse;
  result.psnr = whole.psnr;
  result.nan_a = nan_a;
  result.nan_b = nan_b;
  result.max_finite_delta = largest_finite;
  if (options.rtol > 0 || options.ulps > 0) result.max_relative = largest_relative;
  for (std::size_t c = 0; options.per_channel && c < channels.size(); ++c) {
    result.channels.push_back(channels[c].figures(pair.names[c], pair.full_range()));
  }
}

template <class Value>
std::string text(std::optional<Value> const& value) {
  if (!value) return "none";
  if constexpr (std::is_same_v<Value, sample_change>) {
    auto const number = [](double v) { return std::isnan(v) ? "nan" : fmt::format("{}", v); };
    return fmt::format("#{} {},{} {} {} vs {}", value->index, value->x, value->y, value->channel,
                       number(value->a), number(value->b));
  } else if constexpr (std::is_same_v<Value, rect>) {
    return fmt::format("{}x{}+{}+{}", value->width, value->height, value->x, value->y);
  } else {
    return fmt::format("{}", *value);
  }
}

std::string exact_fields(comparison const& result) {
  return fmt::format("status {}, reason {}, first {}, worst {}, changed {} of {}, box {}, max {}",
                     static_cast<int>(result.status),
                     result.reason ? static_cast<int>(*result.reason) : -1, text(result.first),
                     text(result.worst), text(result.changed), text(result.total), text(result.box),
                     text(result.max_delta));
}

bool nearly_equal(std::optional<double> found, std::optional<double> expected) {
  return found == expected ||
         (found && expected && std::abs(*found - *expected) <= 1e-9 * std::abs(*expected));
}

}  // namespace

comparison reference_compare(test_image const& a, test_image const& b,
                             compare_options const& options, std::vector<extent> const& sampling) {
  comparison result{.size_a = a.size(), .size_b = b.size(), .changed = 0, .total = 0};
  extent const common{std::min(a.size().width, b.size().width),
                      std::min(a.size().height, b.size().height)};
  measure({a, b, options.ignore_alpha}, common, options, sampling, result);

  auto const total = static_cast<double>(*result.total);
  double const allowed =
      options.allow.is_percent ? options.allow.value * total / 100 : options.allow.value;
  if (static_cast<double>(*result.changed) > allowed) result.reason = difference_kind::pixels;
  if (a.size() != b.size()) result.reason = difference_kind::size;
  result.status = result.reason  ? verdict::different
                  : result.worst ? verdict::within
                                 : verdict::same;

  if (options.goal == compare_goal::statistics || result.status == verdict::same) return result;
  return {.status = result.status,
          .reason = result.reason,
          .first = options.goal == compare_goal::first_change ? result.first : std::nullopt};
}

void check_equal(comparison const& found, comparison const& expected) {
  REQUIRE_EQ(doctest::String{exact_fields(found).c_str()},
             doctest::String{exact_fields(expected).c_str()});
  INFO("mae ", text(found.mae).c_str(), " for ", text(expected.mae).c_str());
  REQUIRE(nearly_equal(found.mae, expected.mae));
  REQUIRE(nearly_equal(found.rmse, expected.rmse));
  // Near 0 dB a relative error means nothing, so the logarithm is held to an absolute one.
  REQUIRE((found.psnr == expected.psnr || std::abs(*found.psnr - *expected.psnr) < 1e-8));

  REQUIRE(found.nan_a == expected.nan_a);
  REQUIRE(found.nan_b == expected.nan_b);
  REQUIRE(found.max_finite_delta == expected.max_finite_delta);
  REQUIRE(nearly_equal(found.max_relative, expected.max_relative));
  REQUIRE(found.channels.size() == expected.channels.size());
  for (std::size_t c = 0; c < found.channels.size(); ++c) {
    CAPTURE(c);
    REQUIRE(found.channels[c].changed == expected.channels[c].changed);
    REQUIRE(found.channels[c].max_delta == expected.channels[c].max_delta);
    REQUIRE(nearly_equal(found.channels[c].mae, expected.channels[c].mae));
    REQUIRE(nearly_equal(found.channels[c].rmse, expected.channels[c].rmse));
  }
}

}  // namespace pxcmp::test
