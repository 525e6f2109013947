#pragma once

#include <optional>

#include "batch/memory_budget.hpp"
#include "batch/pair_source.hpp"
#include "batch/picture_folder.hpp"
#include "pxcmp/batch.hpp"

namespace pxcmp::batch {

/// What is kept from pair to pair. It answers one at a time.
class worker {
 public:
  /// Both must outlive it.
  worker(batch_options const& options, memory_budget& memory)
      : options_{options}, memory_{memory}, pictures_{options.showing} {}

  /// @throws device_error if the GPU that was asked for cannot be used.
  comparator& comparator_with(int threads);

  /// Any failure becomes an `error` result.
  [[nodiscard]] pair_result answer(job const& pair, int threads);

 private:
  comparison compare(job const& pair, int threads);

  batch_options const& options_;
  memory_budget& memory_;
  picture_folder pictures_;
  std::optional<comparator> alone_;
  /// For a pair that has several threads to itself.
  std::optional<comparator> helped_;
  int helped_threads_ = 0;
};

}  // namespace pxcmp::batch
