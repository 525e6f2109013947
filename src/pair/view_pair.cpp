#include "pair/view_pair.hpp"

#include "compare/pair_scan.hpp"
#include "gpu/gpu_module.hpp"
#include "io/held_frame.hpp"
#include "pair/in_turn.hpp"

namespace pxcmp {
namespace {

read_ahead::input on_host(frame const& view, cuda_stream stream) {
  auto rows = view.pixels;
  if (rows.memory == memory_space::device) rows = gpu::load_gpu_module().download(view, stream);
  // The caller's pixels outlast the comparison. With an owner, they are not copied to be kept.
  if (!rows.owner) rows.owner = {std::shared_ptr<void const>{}, &view};
  return {std::make_unique<io::held_frame>(view.header, std::move(rows))};
}

}  // namespace

comparison compare_observed(scan_engine& engine, frame const& a, frame const& b,
                            compare_options const& options, cuda_stream stream,
                            pair_observer& observer) {
  if (a.pixels.memory == memory_space::device || b.pixels.memory == memory_space::device) {
    auto result = compare_frames(engine, a, b, options, stream);
    if (has_nothing_to_show(result)) return result;
  }
  read_ahead sources{on_host(a, stream), on_host(b, stream), *engine.workers()};
  return compare_in_turn(engine, sources, options, &observer);
}

}  // namespace pxcmp
