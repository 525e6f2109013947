// The module that draws the change at each step, on a logarithmic scale.

#include "converge/plot.hpp"

#include <memory>
#include <string>

#include <fmt/core.h>
#include <opencv2/imgproc.hpp>

#include "core/module.hpp"
#include "pxcmp/opencv.hpp"

namespace pxcmp {
namespace {

constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
constexpr double font_scale = 0.45;

cv::Scalar ink() { return cv::Scalar::all(50); }
cv::Scalar grid_grey() { return cv::Scalar::all(225); }

struct series {
  std::string name;
  value_range plot_column::*values;
  cv::Scalar colour;
};

/// `align` is the share of the text that lies left of `place`. Returns the text's width.
int label(cv::Mat& picture, std::string const& text, cv::Point place, double align,
          cv::Scalar const& colour = ink()) {
  int const width = cv::getTextSize(text, font, font_scale, 1, nullptr).width;
  place.x -= cvRound(align * width);
  cv::putText(picture, text, place, font, font_scale, colour, 1, cv::LINE_AA);
  return width;
}

/// 1, 2 or 5 times a power of ten, such that `span` has no more than 8 ticks.
std::int64_t tick_spacing(std::int64_t span) {
  for (std::int64_t power = 1;; power *= 10) {
    for (int const factor : {1, 2, 5}) {
      if (span <= 8 * factor * power) return factor * power;
    }
  }
}

void draw_dashes(cv::Mat& picture, cv::Point from, cv::Point to) {
  constexpr int dash = 5;
  cv::LineIterator dot{picture, from, to};
  for (int i = 0; i < dot.count; ++i, ++dot) {
    if (i / dash % 2 == 0) cv::line(picture, dot.pos(), dot.pos(), ink());
  }
}

/// One set of axes. Zero, which has no logarithm, gets a line of its own at the bottom.
class panel {
 public:
  panel(cv::Mat& picture, cv::Rect area, plot_data const& data, std::vector<series> lines,
        std::optional<double> tolerance = {})
      : picture_{picture},
        area_{area},
        data_{data},
        lines_{std::move(lines)},
        tolerance_{tolerance} {
    value_range powers;
    if (tolerance > 0) powers.merge({log10(*tolerance), log10(*tolerance)});
    for (auto const& line : lines_) {
      for (auto const& column : data.columns) {
        for (double const value : {(column.*line.values).low, (column.*line.values).high}) {
          if (value > 0 && std::isfinite(value)) powers.merge({log10(value), log10(value)});
        }
      }
    }
    if (powers.empty()) return;
    lowest_power_ = cvFloor(powers.low);
    highest_power_ = cvFloor(powers.high) + 1;
  }

  void draw() const {
    draw_axes();
    cv::Point legend{area_.x, area_.y - 10};
    for (auto const& line : lines_) {
      if (!draw_line(line)) continue;
      legend.x += label(picture_, line.name, legend, 0, line.colour) + 24;
    }
    if (tolerance_) {
      draw_dashes(picture_, {area_.x, y_of(*tolerance_)}, {area_.br().x, y_of(*tolerance_)});
      label(picture_, fmt::format("- - tolerance {:g}", *tolerance_), legend, 0);
    }
    if (auto const step = data_.converged_at) {
      draw_dashes(picture_, {x_of(*step), area_.y}, {x_of(*step), area_.br().y});
      label(picture_, fmt::format("| converged at {}", *step), {area_.br().x, legend.y}, 1);
    }
  }

 private:
  [[nodiscard]] int x_of(std::int64_t step) const {
    auto const steps = std::max<std::int64_t>(data_.steps, 1);
    return area_.x + static_cast<int>(step * area_.width / steps);
  }

  [[nodiscard]] int y_of_power(double power) const {
    constexpr int zero_gap = 24;
    double const share = (highest_power_ - power) / (highest_power_ - lowest_power_);
    return area_.y + cvRound(std::max(share, 0.0) * (area_.height - zero_gap));
  }

  [[nodiscard]] int y_of(double value) const {
    return value > 0 ? y_of_power(std::log10(value)) : area_.br().y;
  }

  void draw_axes() const {
    auto const level = [&](int y, std::string const& text) {
      cv::line(picture_, {area_.x, y}, {area_.br().x, y}, grid_grey());
      label(picture_, text, {area_.x - 8, y + 5}, 1);
    };
    level(y_of(0), "0");
    auto const decades = static_cast<int>(tick_spacing(highest_power_ - lowest_power_));
    for (int power = highest_power_; power >= lowest_power_; power -= decades) {
      level(y_of_power(power), fmt::format("{:g}", std::pow(10.0, power)));
    }
    for (std::int64_t step = 0; step <= data_.steps; step += tick_spacing(data_.steps)) {
      cv::line(picture_, {x_of(step), area_.y}, {x_of(step), area_.br().y}, grid_grey());
      label(picture_, std::to_string(step), {x_of(step), area_.br().y + 20}, 0.5);
    }
  }

  /// Returns whether it has any figures.
  [[nodiscard]] bool draw_line(series const& line) const {
    std::vector<cv::Point> points;
    std::int64_t step = 1;
    for (auto const& column : data_.columns) {
      if (auto const [low, high] = column.*line.values; low <= high) {
        points.emplace_back(x_of(step), y_of(high));
        points.emplace_back(x_of(step), y_of(low));
      }
      step += data_.steps_per_column;
    }
    if (points.empty()) return false;
    cv::polylines(picture_, points, false, line.colour, 1, cv::LINE_AA);
    cv::circle(picture_, points.back(), 3, line.colour, cv::FILLED, cv::LINE_AA);
    return true;
  }

  cv::Mat& picture_;
  cv::Rect area_;
  plot_data const& data_;
  std::vector<series> lines_;
  std::optional<double> tolerance_;
  int lowest_power_ = 0;
  int highest_power_ = 1;
};

frame draw_plot(plot_data const& data) {
  auto const picture =
      std::make_shared<cv::Mat>(plot_size.height, plot_size.width, CV_8UC3, cv::Scalar::all(255));
  cv::Scalar const blue{178, 114, 0};
  cv::Scalar const orange{0, 94, 213};
  cv::Scalar const green{115, 158, 0};
  cv::Scalar const purple{167, 121, 204};
  panel{*picture, {80, 36, 840, 236}, data, {{"changed pixels", &plot_column::changed, blue}}}
      .draw();
  panel{*picture,
        {80, 348, 840, 236},
        data,
        {{"distance from the anchor", &plot_column::from_anchor, purple},
         {"largest change", &plot_column::max_delta, orange},
         {"rmse", &plot_column::rmse, green}},
        data.tolerance}
      .draw();
  label(*picture, "step", {500, 628}, 0.5);

  auto drawn = frame_of(view_of(*picture));
  drawn.pixels.owner = picture;
  return drawn;
}

}  // namespace
}  // namespace pxcmp

PXCMP_MODULE_ENTRY(pxcmp::draw_plot)
