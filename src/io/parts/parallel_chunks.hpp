#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "io/parts/strips.hpp"
#include "os/executor.hpp"

namespace pxcmp::io {

/// Decodes independent chunks on the request's threads, each with a `Worker` that it keeps.
template <class Worker>
class parallel_chunks {
 public:
  /// More threads than this would mostly add memory: every one holds a chunk or two.
  static constexpr int max_threads = 16;

  explicit parallel_chunks(open_request const& request)
      : file_{*request.file},
        threads_{request.workers},
        workers_(file_.seekable() ? std::clamp(request.threads, 1, max_threads) : 1) {}

  [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()); }

  /// Calls `decode(worker, chunk)` for chunks 0 to `count - 1`. If several throw, the first of
  /// them is reported, however many threads there are.
  template <class Decode>
  void run(std::int64_t count, Decode const& decode) {
    auto const used = std::min<std::int64_t>(count, threads());
    std::vector<std::exception_ptr> failures(used);
    threads_->for_each(used, [&](std::int64_t i) {
      try {
        if (!workers_[i]) workers_[i] = std::make_unique<Worker>(file_);
        for (auto chunk = count * i / used; chunk < count * (i + 1) / used; ++chunk) {
          decode(*workers_[i], chunk);
        }
      } catch (...) {
        failures[i] = std::current_exception();
      }
    });
    for (auto const& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

  /// How many rows of chunks to decode at once, so that every thread has enough to do.
  [[nodiscard]] std::int64_t rows_per_band(std::int64_t chunks_across, double chunk_bytes) const {
    double const share = threads() == 1 ? strip_bytes : 1 << 20;
    auto const per_thread =
        std::max<std::int64_t>(static_cast<std::int64_t>(share / chunk_bytes), 1);
    return (per_thread * threads() + chunks_across - 1) / chunks_across;
  }

 private:
  input_file& file_;
  std::shared_ptr<executor> threads_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace pxcmp::io
