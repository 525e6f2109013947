#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "compare/pair_scan.hpp"
#include "cpu/span.hpp"
#include "picture/overlay.hpp"
#include "picture/styles.hpp"

namespace pxcmp::picture {
namespace {

using std::int64_t;

/// From the least change to the largest, evenly spaced, each lighter than the one before.
constexpr std::array<colour, 5> ramp_stops{
    {{40, 30, 160}, {150, 30, 170}, {235, 70, 70}, {255, 165, 0}, {255, 250, 130}}};
/// What only one image has.
constexpr colour lone_colour{110, 110, 110};

using ramp = std::array<colour, 256>;

ramp make_ramp() {
  ramp colours;
  constexpr int last = 255;
  constexpr int spans = ramp_stops.size() - 1;
  for (int level = 0; level <= last; ++level) {
    int const stop = std::min(level * spans / last, spans - 1);
    int const share = level * spans - stop * last;
    auto const mix = [&](std::uint8_t colour::*part) {
      return static_cast<std::uint8_t>(
          (ramp_stops[stop].*part * (last - share) + ramp_stops[stop + 1].*part * share) / last);
    };
    colours[level] = {mix(&colour::r), mix(&colour::g), mix(&colour::b)};
  }
  return colours;
}

/// The ramp beneath a canvas, with the size of change that each of its stops stands for.
class heat_legend {
 public:
  heat_legend(extent canvas, double peak) : canvas_{canvas} {
    constexpr int spans = ramp_stops.size() - 1;
    auto const scale = line_scale(canvas) + (canvas.width < 800 ? 0 : 1);
    auto const cell = overlay::label_size("-1.23e+100", scale);
    auto const gap = 3 * scale;
    rect const bar{cell.width / 2, canvas.height + gap, spans * cell.width, cell.height};
    size_ = {std::max(canvas.width, bar.width + cell.width),
             bottom_of(bar) + 2 * gap + cell.height};
    auto const colours = make_ramp();
    for (int64_t x = 0; x < bar.width; ++x) {
      shapes_.add({bar.x + x, bar.y, 1, bar.height}, colours[x * 255 / (bar.width - 1)]);
    }
    for (int stop = 0; stop <= spans; ++stop) {
      // The ramp goes by the square root.
      auto const value = peak * stop * stop / (spans * spans);
      auto const text = fmt::format("{:.{}g}", value, value >= 1000 && value < 1e6 ? 6 : 3);
      auto const x = bar.x + stop * (bar.width - scale) / spans;
      shapes_.add({x, bottom_of(bar), scale, gap}, white);
      shapes_.add_label({x - overlay::label_size(text, scale).width / 2, bottom_of(bar) + gap},
                        text, scale, backdrop);
    }
  }

  /// The canvas and the legend together.
  [[nodiscard]] extent picture_size() const { return size_; }

  /// Paints what is not canvas. Call it for every row of the picture from 0.
  void paint(int64_t y, colour_row row) {
    fill(row.subspan(y < canvas_.height ? canvas_.width : 0), backdrop);
    shapes_.paint(y, row);
  }

 private:
  extent canvas_;
  extent size_;
  overlay shapes_;
};

/// Calls `visit(index, difference)` for each marked pixel, with the largest over its channels.
template <class Visit>
void for_each_difference(compared_rows const& rows, Visit visit) {
  if (rows.marks == nullptr) return;
  auto const set = cpu::best_instruction_set();
  auto const& job = rows.job;
  std::vector<channel_pair> channels;
  job.plan.bind(job.a, job.b, channels);
  cpu::span_task const task{job.paired(channels.data(), nullptr), job.plan.work, set};
  auto const width = job.size.width;

  with_work_type(job.plan.work, [&]<class Work>(Work) {
    auto const measure = [&](cpu::span pixels, int64_t index) {
      auto const* const marks = rows.marks + index;
      if (std::memchr(marks, 1, pixels.count) == nullptr) return;
      cpu::span_array<Work> largest{};
      cpu::span_pair<Work> samples{task, pixels};
      for (int c = 0; c < std::ssize(channels); ++c) {
        auto const [a, b] = samples.read(c);
        for (int i = 0; i < pixels.count; ++i) {
          largest[i] = std::max(largest[i], distance(a[i], b[i]));
        }
      }
      for (int i = 0; i < pixels.count; ++i) {
        if (marks[i] != 0) visit(index + i, static_cast<double>(largest[i]));
      }
    };
    for (int64_t y = 0; y < job.a.rows; ++y) {
      for (int64_t x = 0; x < width; x += cpu::span_pixels<Work>) {
        auto const count = static_cast<int>(std::min<int64_t>(cpu::span_pixels<Work>, width - x));
        measure({{x, job.a.top + y}, count}, y * width + x);
      }
    }
  });
}

/// Compares a scene's frames again row by row, so that samples pair up and widen as they did.
class row_heat {
 public:
  explicit row_heat(scene const& shown) : shown_{shown}, rows_{shown}, levels_(common_.width) {
    options_.ignore_alpha = shown.options.ignore_alpha;
    // Either makes YUV into RGB, and a perceptual distance of 0 forgives nothing to be seen.
    if (shown.options.judges_colours()) options_.perceptual = 0;
    scan_.watch([this](compared_rows const& compared) { colour_in(compared); });
    if (common_.width > 0) scan_.begin_frame(*shown.headers[0], *shown.headers[1]);
  }

  /// Paints the changed pixels of row `y` of the common part.
  void paint(int64_t y, colour_row row) {
    if (!shown_.changed.has_row(y) || shown_.changed.count_in({0, y, common_.width, 1}) == 0) {
      return;
    }
    auto const row_of = [&](int side) {
      auto const own = common_.y + y - shown_.places.frames[side].y;
      return rows_of(rows_.holding(side, own), shown_.headers[side]->layout, own, 1);
    };
    fill(levels_, ramp_.front());
    scan_.add_rows(row_of(0), row_of(1));
    shown_.changed.for_each_run(
        y, [&](int64_t x, int count) { std::copy_n(&levels_[x], count, &row[x]); });
  }

 private:
  void colour_in(compared_rows const& compared) {
    for_each_difference(compared, [&](int64_t x, double difference) {
      // The root keeps small changes apart beside one large one.
      auto const share = difference < shown_.peak ? std::sqrt(difference / shown_.peak) : 1;
      levels_[x] = std::isinf(difference) ? white : ramp_[static_cast<int>(share * 255)];
    });
  }

  scene const& shown_;
  scene_rows rows_;
  rect common_ = shown_.places.common();
  ramp ramp_ = make_ramp();
  std::vector<colour> levels_;
  scan_engine engine_{{.device = {device_choice::kind::cpu}, .threads = 1}};
  compare_options options_;
  pair_scan scan_{engine_, options_};
};

}  // namespace

double finite_peak(compared_rows const& rows) {
  double peak = 0;
  for_each_difference(rows, [&](int64_t /*index*/, double difference) {
    if (difference > peak && !std::isinf(difference)) peak = difference;
  });
  return peak;
}

void draw_heat(scene const& shown, picture_file& file) {
  auto const canvas = shown.places.canvas;
  auto const common = shown.places.common();
  row_heat heat{shown};
  auto legend = shown.has_legend ? std::optional{heat_legend{canvas, shown.peak}} : std::nullopt;
  auto const size = legend ? legend->picture_size() : canvas;
  file.start(size, 3);
  std::vector<colour> pixels(size.width);
  colour_row const row{pixels};
  for (int64_t y = 0; y < size.height; ++y) {
    fill(row, {});
    if (legend) legend->paint(y, row);
    for (auto const& place : shown.places.frames) {
      if (has_row(place, y)) fill(row.subspan(place.x, place.width), lone_colour);
    }
    if (has_row(common, y)) {
      fill(row.subspan(common.x, common.width), {});
      heat.paint(y - common.y, row.subspan(common.x));
    }
    file.add_row(bytes_of(row.data()));
  }
}

}  // namespace pxcmp::picture
