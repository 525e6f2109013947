#include "cpu/cpu_backend.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>
#include <vector>

#include "core/block_rule.hpp"
#include "cpu/measure_blocks.hpp"
#include "cpu/measure_span.hpp"
#include "cpu/survey_span.hpp"

namespace pxcmp::cpu {
namespace {

/// The pixels in a thread's share, about 50 microseconds of work. It does not depend on the number
/// of threads, so sums do not either.
std::int64_t task_pixels_for(scan_rule const& rule) {
  return rule.look.forgives() ? 1 << 13 : 1 << 18;
}

/// Equal bytes are skipped this many pixels at a time; shorter calls of memcmp are slower.
constexpr std::int64_t skip_pixels = 1 << 16;

/// For `span_task::interleaved`.
std::optional<channel_pair> interleaved_samples(scan_job const& job) {
  constexpr int max_channels = 32;  // Several pixels must fit in a span.
  auto const count = job.plan.interleaved_samples;
  if (job.per_channel || count < 2 || count > max_channels ||
      count != std::ssize(job.plan.channels))
    return std::nullopt;
  auto const type = job.plan.channels.front().a.type;
  auto const samples = [&](plane_rows rows) {
    return channel_rows{rows.data, rows.stride, size_of(type), type};
  };
  return channel_pair{samples(job.a.planes.front()), samples(job.b.planes.front())};
}

/// Whether stored samples within the tolerance, like equal ones, need no closer look.
bool may_skip_near(scan_job const& job) {
  auto const& plan = job.plan;
  auto const type = plan.work == work_type::u8 ? sample_type::u8 : sample_type::u16;
  return job.changes_only && job.rule.tolerance >= 1 && !job.rule.look.forgives() &&
         job.work() != work_type::real &&
         std::all_of(plan.channels.begin(), plan.channels.end(), [type](auto const& channel) {
           return channel.a.type == type && channel.a.widen.how == widening::kind::none;
         });
}

/// What equal bytes in one plane may hide.
struct plane_nans {
  /// The type of its compared samples, if they are floats whose NaNs are to be counted.
  std::optional<sample_type> type;
  /// The plane can be read as nothing but floats of that type.
  bool is_uniform = true;
  /// And each of those is a compared sample, so the NaNs in its bytes are the ones to count.
  bool is_all_compared = false;
};

std::vector<plane_nans> nans_in_planes(scan_job const& job) {
  auto const& plan = job.plan;
  if (plan.work != work_type::real || !plan.stored_alike || job.changes_only || job.rule.block > 1)
    return {};
  std::vector<plane_nans> planes(plan.layout_a.planes.size());
  std::vector<std::int32_t> float_bytes(planes.size());
  for (auto const& channel : plan.channels) {
    auto const& side = channel.a;
    if (!is_float(side.type)) continue;
    auto& plane = planes[side.plane];
    auto const pixel_bytes = plan.layout_a.planes[side.plane].pixel_bytes;
    auto const size = size_of(side.type);
    plane.is_uniform = plane.is_uniform && plane.type.value_or(side.type) == side.type &&
                       side.offset % size == 0 && pixel_bytes % size == 0;
    plane.type = side.type;
    float_bytes[side.plane] += size;
    plane.is_all_compared =
        float_bytes[side.plane] == pixel_bytes && !plan.is_subsampled && !job.ignored;
  }
  return planes;
}

/// Cuts a job's pixels into spans, and measures those whose bytes are not simply equal.
///
/// Rows that follow each other with no gap are walked as one long run, so a narrow image costs no
/// more than a wide one.
class strip_walk {
 public:
  strip_walk(scan_job const& job, channel_pair const* channels, instruction_set set)
      : job_{job},
        task_{job.paired(channels, job.ignored ? job.ignored->words().data() : nullptr), job.work(),
              set, job.marks, interleaved_samples(job)},
        span_pixels_{
            with_work_type(job.work(), []<class Work>(Work) { return span_pixels<Work>; })},
        task_pixels_{task_pixels_for(job.rule)},
        one_run_{job.rule.block == 1 && !job.plan.is_subsampled &&
                 is_one_run(job.a, job.plan.layout_a, job.size.width) &&
                 is_one_run(job.b, job.plan.layout_b, job.size.width)} {}

  [[nodiscard]] std::int64_t tasks() const {
    return one_run_ ? (rows_.width * rows_.rows + task_pixels_ - 1) / task_pixels_
                    : (rows_.rows + task_rows() - 1) / task_rows();
  }

  [[nodiscard]] scan_result scan_task(std::int64_t task) const {
    scan_result result;
    if (job_.per_channel) result.channels.resize(rows_.channel_count);
    if (one_run_) {
      auto const begin = task * task_pixels_;
      scan_run(rows_.top * rows_.width + begin,
               std::min(task_pixels_, rows_.width * rows_.rows - begin), result);
    } else {
      auto const begin = rows_.top + task * task_rows();
      auto const end = std::min(begin + task_rows(), rows_.top + rows_.rows);
      for (auto y = begin; y < end && !job_.is_answered_by(result); y += rows_.block) {
        if (rows_.block > 1) {
          if (!skip_rows(y, std::min(y + rows_.block, end), result))
            measure_blocks(task_, y, result);
        } else {
          scan_run(y * rows_.width, rows_.width, result);
        }
      }
    }
    return result;
  }

  void name_samples(scan_result& result) const {
    auto const& counts = result.counts;
    auto const samples_at = [this](std::int64_t index) {
      return [this, place = rows_.place_of(index)](std::int32_t c) {
        auto const& pair = rows_.channels[c];
        return sample_pair{c, reported_sample(rows_, pair.a, place),
                           reported_sample(rows_, pair.b, place)};
      };
    };
    if (counts.first != no_index)
      result.first = rows_.first_changed_channel(samples_at(counts.first));
    if (counts.worst != no_index) result.worst = rows_.worst_channel(samples_at(counts.worst));
  }

 private:
  [[nodiscard]] std::int64_t task_rows() const {
    return (task_pixels_ / rows_.width / rows_.block + 1) * rows_.block;
  }

  /// Whether the pixels need no closer look. If so, their NaNs are added.
  [[nodiscard]] bool skip(point start, std::int64_t count, scan_result& result) const {
    if (!job_.plan.stored_alike) return false;
    std::int64_t nans = 0;
    for (std::size_t i = 0; i < job_.a.planes.size(); ++i) {
      auto const& plane = job_.plan.layout_a.planes[i];
      auto const row = plane.rows(rows_.top, start.y - rows_.top + 1) - 1;
      auto const address = [&](plane_rows rows) {
        return rows.data + row * rows.stride + plane.row_bytes(start.x);
      };
      auto const* const a = address(job_.a.planes[i]);
      auto const* const b = address(job_.b.planes[i]);
      auto const bytes = plane.row_bytes(count);
      if (auto const floats = nans_.empty() ? plane_nans{} : nans_[i]; floats.type) {
        if (!floats.is_uniform) return false;
        auto const found = nans_if_equal(task_.set, *floats.type, a, b, bytes);
        if (!found || (*found > 0 && !floats.is_all_compared)) return false;
        nans += *found;
      } else if (skips_near_ ? !are_near(task_, a, b, bytes) : std::memcmp(a, b, bytes) != 0) {
        return false;
      }
    }
    result.counts.nan_a += nans;
    result.counts.nan_b += nans;
    return true;
  }

  [[nodiscard]] bool skip_rows(std::int64_t top, std::int64_t bottom, scan_result& result) const {
    while (top < bottom && skip({0, top}, rows_.width, result)) ++top;
    return top == bottom;
  }

  void scan_run(std::int64_t index, std::int64_t count, scan_result& result) const {
    for (auto const end = index + count; index < end && !job_.is_answered_by(result);
         index += skip_pixels) {
      auto const stop = std::min(index + skip_pixels, end);
      if (skip(rows_.place_of(index), stop - index, result)) continue;
      for (auto next = index; next < stop && !job_.is_answered_by(result); next += span_pixels_) {
        span const pixels{rows_.place_of(next),
                          static_cast<int>(std::min<std::int64_t>(span_pixels_, stop - next))};
        if (!skip(pixels.start, pixels.count, result)) measure_span(task_, pixels, result);
      }
    }
  }

  scan_job const& job_;
  span_task task_;
  paired_rows const& rows_ = task_.rows;
  int span_pixels_;
  std::int64_t task_pixels_;
  bool one_run_;
  bool skips_near_ = may_skip_near(job_);
  std::vector<plane_nans> nans_ = nans_in_planes(job_);
};

class cpu_backend final : public backend {
 public:
  cpu_backend(executor& threads, instruction_set set) : threads_{threads}, set_{set} {}

  scan_result scan(scan_job const& job) override {
    job.plan.bind(job.a, job.b, channels_);
    strip_walk const walk{job, channels_.data(), set_};
    parts_.assign(walk.tasks(), {});
    // Only a task that starts after a known change may be dropped. Any such change will do, so a
    // plain store is enough.
    std::atomic<std::int64_t> answered = no_index;
    threads_.for_each(walk.tasks(), [&](std::int64_t task) {
      if (task > answered.load(std::memory_order_relaxed)) return;
      parts_[task] = walk.scan_task(task);
      if (job.is_answered_by(parts_[task])) answered.store(task, std::memory_order_relaxed);
    });

    scan_result result;
    for (auto const& part : parts_) {
      if (part.differs || part.counts.has_nan()) result.merge(part);
    }
    walk.name_samples(result);
    return result;
  }

  [[nodiscard]] std::string name() const override { return "cpu"; }

 private:
  executor& threads_;
  instruction_set set_;
  std::vector<channel_pair> channels_;
  std::vector<scan_result> parts_;
};

}  // namespace

std::unique_ptr<backend> make_backend(executor& threads, instruction_set set) {
  return std::make_unique<cpu_backend>(threads, set);
}

}  // namespace pxcmp::cpu
