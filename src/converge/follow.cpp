// The states of a file or a folder that another program is writing.

#include <utility>

#include <fmt/core.h>

#include "converge/driver.hpp"
#include "converge/state_file.hpp"
#include "converge/stream_states.hpp"
#include "io/file_watch.hpp"
#include "io/open_frames.hpp"
#include "io/selection.hpp"
#include "os/child_process.hpp"
#include "pxcmp/streams.hpp"

namespace pxcmp {
namespace {

/// With no producer and no timeout, a silence this long is the end.
constexpr double longest_silence_seconds = 60;

class followed_states final : public video_states {
 public:
  followed_states(std::string const& path, std::vector<std::string> command,
                  converge_options const& options, scan_engine const& engine)
      : video_states{options.reading.raw},
        watch_{path, command.empty(), !options.reading.raw.empty()},
        command_{std::move(command)},
        options_{options},
        engine_{engine} {}

  std::optional<frame> next(deadline const& until) override {
    auto const skip = options_.reading.skip;
    if (states_ - skip == options_.reading.frames) return std::nullopt;
    // Started only now, when the options have all been accepted.
    if (!producer_ && !command_.empty()) producer_.emplace(command_, family_.emplace());
    deadline const silence{longest_silence_seconds};
    while (!until.passed()) {
      // Asked first, so that all that it wrote is seen before its exit is.
      if (!has_ended_ && producer_ && producer_->has_exited()) {
        has_ended_ = true;
        watch_.take_remaining();
      }
      if (auto const file = watch_.next()) {
        if (auto state = decode(file, until.elapsed()); state && states_ > skip) return state;
      } else if (has_ended_) {
        if (producer_->failure()) throw file_error{command_.front(), *producer_->failure()};
        break;
      } else if (!producer_ && !options_.timeout && silence.passed()) {
        break;
      } else {
        int const exit = producer_ ? producer_->exit_descriptor() : -1;
        static_cast<void>(until.wait_for({watch_.descriptor(), exit}, watch_.seconds_to_poll()));
      }
    }
    if (states_ > 0 && states_ <= skip && !until.passed()) {
      throw usage_error{fmt::format("--skip {} leaves none of the {} states", skip, states_)};
    }
    return std::nullopt;
  }

  /// Why the latest file gave no state, if it gave none.
  [[nodiscard]] std::optional<std::string> const& passed_over() const { return passed_over_; }

 private:
  /// Nothing for a file that is not whole yet. Its writer will change it again.
  std::optional<frame> decode(std::shared_ptr<io::input_file> const& file, double time) {
    try {
      auto state = state_file{file, io::with_all_frames(options_.reading), engine_.threads()}.image;
      engine_.log(fmt::format("state {}: {}", states_++, file->name()));
      state.header.time = time;
      passed_over_.reset();
      return state;
    } catch (file_error const& failure) {
      engine_.log(fmt::format("not a state: {}", failure.what()));
      passed_over_ = failure.what();
      return std::nullopt;
    }
  }

  io::file_watch watch_;
  std::vector<std::string> command_;
  converge_options const& options_;
  scan_engine const& engine_;
  std::optional<process_family> family_;
  std::optional<child_process> producer_;
  bool has_ended_ = false;
  std::optional<std::string> passed_over_;
  std::int64_t states_ = 0;
};

}  // namespace

convergence converge_follow(std::string const& path, std::vector<std::string> const& producer,
                            converge_options const& options) {
  io::refuse_unused(options.reading, {path});
  scan_engine engine{options.settings};
  followed_states states{path, producer, options, engine};
  auto result = converge_frames(
      states, engine, {sequence_kind::live_stream, detail::no_step_limit, {path}}, options);
  result.passed_over = states.passed_over();
  return result;
}

}  // namespace pxcmp
