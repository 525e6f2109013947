#pragma once

#include <memory>
#include <optional>
#include <string>

#include "compare/engine.hpp"
#include "converge/state_source.hpp"
#include "io/source.hpp"

namespace pxcmp {

/// States that may be YUV, which no image format holds. Those are saved as RGB, except in a dump.
class video_states : public state_source {
 public:
  using state_source::state_source;

  void check_output(std::string const& name, frame const& first) const final;
  void save(write::whole_file& file, frame const& last) const final;
};

/// The frames of a video, an animated image, a pipe, a folder or a camera.
class stream_states final : public video_states {
 public:
  /// `engine` must outlive this object.
  stream_states(std::string name, read_options const& reading, scan_engine const& engine)
      : video_states{reading.raw}, name_{std::move(name)}, reading_{reading}, engine_{engine} {}

  std::optional<frame> next(deadline const& until) override;

  /// Opens the source if need be. Null if `until` passed first.
  [[nodiscard]] io::source const* source(deadline const& until);

 private:
  std::string name_;
  read_options reading_;
  scan_engine const& engine_;
  /// That of the call under way, for a pipe that keeps it waiting.
  deadline const* until_ = nullptr;
  std::unique_ptr<io::source> source_;
};

}  // namespace pxcmp
