#include "converge/stream_states.hpp"

#include <fmt/core.h>

#include "compare/yuv_to_rgb.hpp"
#include "converge/driver.hpp"
#include "io/open_frames.hpp"
#include "pxcmp/streams.hpp"

namespace pxcmp {
namespace {

/// Image formats hold 8 or 16 bits.
constexpr int saved_depth = 16;

/// Threads beyond the cores, which keep them busy while frames wait for those they refer to.
constexpr int spare_threads = 4;

/// Leaves a reader that is waiting for a pipe.
struct deadline_passed {};

}  // namespace

void video_states::check_output(std::string const& name, frame const& first) const {
  if (first.header.layout.model != colour_model::yuv || is_dump(name)) {
    return state_source::check_output(name, first);
  }
  auto header = first.header;
  header.layout = yuv_to_rgb{header, saved_depth}.layout();
  write::check_holds(name, header);
}

void video_states::save(write::whole_file& file, frame const& last) const {
  if (last.header.layout.model != colour_model::yuv || is_dump(file.name())) {
    return state_source::save(file, last);
  }
  yuv_to_rgb const converter{last.header, saved_depth};
  byte_buffer storage;
  write::save_image(file, {{last.header.size, converter.layout()},
                           converter.convert(last.pixels, 0, last.pixels.rows, storage)});
}

std::optional<frame> stream_states::next(deadline const& until) {
  try {
    return source(until) != nullptr ? io::read_frame(*source_) : std::nullopt;
  } catch (deadline_passed const&) {
    return std::nullopt;
  }
}

io::source const* stream_states::source(deadline const& until) {
  until_ = &until;
  if (source_) return source_.get();
  io::refuse_unused(reading_, {name_});
  auto const wait = [this](int descriptor) {
    if (!until_->wait_for({descriptor})) throw deadline_passed{};
  };
  try {
    int const threads = engine_.threads() > 1 ? engine_.threads() + spare_threads : 1;
    source_ = io::frame_input{name_, {.options = reading_, .threads = threads}, wait}.open();
  } catch (deadline_passed const&) {
    return nullptr;
  }
  engine_.log(fmt::format("{}: {}", name_, source_->description()));
  return source_.get();
}

convergence converge_stream(std::string const& source, converge_options const& options) {
  scan_engine engine{options.settings};
  stream_states states{source, options.reading, engine};
  auto const kind = io::kind_of(source) == io::input_kind::camera ? sequence_kind::live_stream
                                                                  : sequence_kind::recording;
  return converge_frames(states, engine, {kind, detail::no_step_limit, {source}}, options);
}

}  // namespace pxcmp
