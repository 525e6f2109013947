#pragma once

#include <functional>
#include <memory>

#include <cuda_runtime_api.h>

namespace pxcmp::loops {

/// Work that the GPU repeats by itself, as a graph's WHILE node, until a kernel says to stop.
class repeating_graph {
 public:
  /// `enqueue` queues one round. Some kernel of it must set the condition.
  using recorder = std::function<void(cudaGraphConditionalHandle repeats, cudaStream_t stream)>;

  explicit repeating_graph(recorder const& enqueue);

  /// At least one round.
  void launch_async(cudaStream_t stream) const;

 private:
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> graph_{nullptr,
                                                                          cudaGraphExecDestroy};
};

}  // namespace pxcmp::loops
