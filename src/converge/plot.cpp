// The module that draws the figures of each step or frame.

#include "converge/plot.hpp"

#include <array>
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

cv::Scalar scalar_of(plot_colour colour) {
  std::array const blue_first{cv::Scalar{178, 114, 0}, cv::Scalar{0, 94, 213},
                              cv::Scalar{115, 158, 0}, cv::Scalar{167, 121, 204},
                              cv::Scalar::all(0)};
  return blue_first[static_cast<int>(colour)];
}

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

/// One set of axes. Values are placed by their level: their power of ten, or on a linear scale
/// themselves. Zero, which has no power, gets a line of its own at the bottom, and on a linear
/// scale infinity gets one at the top.
class panel {
 public:
  panel(cv::Mat& picture, cv::Rect area, plot_data const& data, plot_panel const& content)
      : picture_{picture},
        area_{area},
        data_{data},
        lines_{content.lines},
        tolerance_{content.tolerance},
        is_logarithmic_{content.is_logarithmic} {
    value_range levels;
    auto const take_in = [&](double value) {
      if (auto const level = level_of(value); std::isfinite(level)) levels.merge({level, level});
    };
    if (tolerance_) take_in(*tolerance_);
    for (auto const& line : lines_) {
      for (auto const& column : line.columns) {
        take_in(column.low);
        take_in(column.high);
      }
    }
    if (levels.empty()) return;
    lowest_level_ = cvFloor(levels.low);
    highest_level_ = cvFloor(levels.high) + 1;
  }

  void draw() const {
    draw_axes();
    cv::Point legend{area_.x, area_.y - 10};
    for (auto const& line : lines_) {
      if (!draw_line(line)) continue;
      legend.x += label(picture_, line.name, legend, 0, scalar_of(line.colour)) + 24;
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
    auto const steps = std::max<std::int64_t>(data_.last_step, 1);
    return area_.x + static_cast<int>(step * area_.width / steps);
  }

  [[nodiscard]] double level_of(double value) const {
    return is_logarithmic_ ? std::log10(value) : value;
  }

  [[nodiscard]] int y_of_level(double level) const {
    constexpr int gap = 24;
    double const share = (highest_level_ - level) / (highest_level_ - lowest_level_);
    return area_.y + (is_logarithmic_ ? 0 : gap) + cvRound(share * (area_.height - gap));
  }

  [[nodiscard]] int y_of(double value) const {
    auto const level = level_of(value);
    if (std::isfinite(level)) return y_of_level(level);
    return level > 0 ? area_.y : area_.br().y;
  }

  void draw_axes() const {
    auto const rule = [&](int y, double value) {
      cv::line(picture_, {area_.x, y}, {area_.br().x, y}, grid_grey());
      label(picture_, fmt::format("{:g}", value), {area_.x - 8, y + 5}, 1);
    };
    double const apart = is_logarithmic_ ? 0 : INFINITY;
    rule(y_of(apart), apart);
    auto const spacing = static_cast<int>(tick_spacing(highest_level_ - lowest_level_));
    for (int level = highest_level_; level >= lowest_level_; level -= spacing) {
      rule(y_of_level(level), is_logarithmic_ ? std::pow(10.0, level) : level);
    }
    for (std::int64_t step = 0; step <= data_.last_step; step += tick_spacing(data_.last_step)) {
      cv::line(picture_, {x_of(step), area_.y}, {x_of(step), area_.br().y}, grid_grey());
      label(picture_, std::to_string(step), {x_of(step), area_.br().y + 20}, 0.5);
    }
  }

  /// Returns whether it has any figures.
  [[nodiscard]] bool draw_line(plot_line const& line) const {
    std::vector<cv::Point> points;
    std::int64_t step = data_.first_step;
    for (auto const [low, high] : line.columns) {
      if (low <= high) {
        points.emplace_back(x_of(step), y_of(high));
        points.emplace_back(x_of(step), y_of(low));
      }
      step += data_.steps_per_column;
    }
    if (points.empty()) return false;
    cv::polylines(picture_, points, false, scalar_of(line.colour), 1, cv::LINE_AA);
    cv::circle(picture_, points.back(), 3, scalar_of(line.colour), cv::FILLED, cv::LINE_AA);
    return true;
  }

  cv::Mat& picture_;
  cv::Rect area_;
  plot_data const& data_;
  std::vector<plot_line> const& lines_;
  std::optional<double> tolerance_;
  bool is_logarithmic_;
  int lowest_level_ = 0;
  int highest_level_ = 1;
};

frame draw_plot(plot_data const& data) {
  constexpr int room_for_unit = 16;
  int const height = static_cast<int>(data.panels.size()) * panel_height + room_for_unit;
  auto const picture = std::make_shared<cv::Mat>(height, plot_width, CV_8UC3, cv::Scalar::all(255));
  cv::Rect area{80, 36, 840, 236};
  for (auto const& content : data.panels) {
    panel{*picture, area, data, content}.draw();
    area.y += panel_height;
  }
  label(*picture, data.unit, {500, height - 12}, 0.5);

  auto drawn = frame_of(view_of(*picture));
  drawn.pixels.owner = picture;
  return drawn;
}

}  // namespace
}  // namespace pxcmp

PXCMP_MODULE_ENTRY(pxcmp::draw_plot)
