#include "device/auto_backend.hpp"

#include <algorithm>
#include <exception>

#include "pxcmp/error.hpp"

namespace pxcmp {
namespace {

double bytes_of(scan_job const& job) {
  return static_cast<double>(
      packed_bytes(job.plan.layout_a, job.size.width, job.a.top, job.a.rows) +
      packed_bytes(job.plan.layout_b, job.size.width, job.b.top, job.b.rows));
}

}  // namespace

scan_result auto_backend::scan(scan_job const& job) {
  if (job.a.top == 0) frame_loss_ = 0;
  if (auto const found = try_gpu(job)) return *found;
  // Only forgiving can be slow enough for a GPU to start within one strip. Such a strip goes in
  // bands, which grow while the CPU keeps up.
  constexpr std::int64_t band_pixels = 1 << 21;
  auto band_rows = band_pixels / job.size.width + 1;
  if (!job.rule.look.forgives() || job.a.rows <= band_rows) return scan_on_cpu(job);

  scan_result result;
  for (auto top = job.a.top; top < job.a.bottom() && !job.is_answered_by(result);) {
    auto const rows = std::min(band_rows, job.a.bottom() - top);
    auto const band = job.with_rows(top, rows);
    auto const found = try_gpu(band);
    result.merge(found ? *found : scan_on_cpu(band));
    if (found || frame_loss_ <= 0) band_rows *= 4;
    top += rows;
  }
  return result;
}

scan_result auto_backend::scan_on_cpu(scan_job const& job) {
  latest_ = &parts_.cpu;
  auto const start = parts_.now();
  auto result = parts_.cpu.scan(job);
  auto const loss = balance_.record_cpu(bytes_of(job), parts_.now() - start);
  if (!starter_ && balance_.is_worth_starting_gpu(expected_loss(job, loss))) start_gpu_async();
  frame_loss_ += loss;
  whole_loss_ += loss;
  frames_done_ += static_cast<double>(job.a.rows) / static_cast<double>(job.size.height);
  return result;
}

double auto_backend::expected_loss(scan_job const& job, double its_loss) const {
  // A search may end at any row, so only a full scan has work in sight.
  if (job.first_only) return 0;
  auto const height = static_cast<double>(job.size.height);
  // What is left, at an average rate or at the latest, so that one stall promises nothing.
  auto const latest_rate = its_loss * height / static_cast<double>(job.a.rows);
  auto const projected = [&](double loss, double frames_done, double frames_left) {
    return frames_done > 0 ? std::min(latest_rate, loss / frames_done) * frames_left : 0;
  };
  return projected(frame_loss_, static_cast<double>(job.a.top) / height,
                   1 - static_cast<double>(job.a.bottom()) / height) +
         projected(whole_loss_, frames_done_, static_cast<double>(frames_ahead_));
}

std::optional<scan_result> auto_backend::try_gpu(scan_job const& job) {
  if (!gpu_is_ready_ || !balance_.prefers_gpu()) return std::nullopt;
  try {
    auto const start = parts_.now();
    auto const result = gpu_->scan(job);
    balance_.record_gpu(bytes_of(job), parts_.now() - start);
    latest_ = gpu_.get();
    return result;
  } catch (device_error const&) {
    gpu_is_ready_ = false;
    return std::nullopt;
  }
}

void auto_backend::start_gpu_async() {
  starter_.emplace(parts_.threads, [this] {
    try {
      gpu_ = parts_.make_gpu();
      gpu_is_ready_ = true;
    } catch (std::exception const&) {
      return;  // There is no GPU, or no room on it.
    }
  });
}

}  // namespace pxcmp
