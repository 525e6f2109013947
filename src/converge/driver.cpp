#include "converge/driver.hpp"

#include <charconv>
#include <cmath>
#include <new>

#include <fmt/core.h>

#include "converge/frame_judge.hpp"
#include "converge/settling.hpp"
#include "converge/trace_log.hpp"

namespace pxcmp {
namespace {

void check_limits(converge_options const& options) {
  options.comparing.validate_for_states();
  if (options.max_steps.value_or(0) < 0) throw usage_error{"the step limit cannot be negative"};
  if (options.timeout && !(*options.timeout > 0)) throw usage_error{"the timeout must be over 0"};
  if (auto const& stable = options.stable;
      stable && (stable->states > 0) == (stable->seconds > 0)) {
    throw usage_error{"a stable run must be either some states or some time"};
  }
}

void check_file_names(std::vector<std::string> inputs, converge_options const& options) {
  inputs.insert(inputs.end(), options.spared.begin(), options.spared.end());
  check_outputs({options.output, options.trace, options.plot}, inputs);
}

/// To 14 digits, which leaves out the nudge that a percentage gets.
double rounded(double value) {
  auto const text = fmt::format("{:.14g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

void finish(trace_log& log, converge_options const& options, convergence& result) {
  log.finish(result);
  if (!options.trace.empty()) result.trace = options.trace;
  if (!options.plot.empty()) result.plot = options.plot;
}

/// A sequence from state 0, which has come, to its outcome.
class sequence_run {
 public:
  sequence_run(state_judge& states, scan_engine& engine, sequence_traits const& traits,
               converge_options const& options, state_change const& first)
      : states_{states},
        traits_{traits},
        options_{options},
        policy_{{traits.kind, options.stable.value_or(state_span{}),
                 options.max_steps.value_or(traits.default_max_steps)},
                first.time.value_or(NAN)},
        gauge_{engine, options.comparing, states.layout()},
        settling_{policy_, gauge_, [this](auto step) { return states_.copy_of(step, policy_); }},
        latest_{first} {}

  convergence to_end(deadline const& until, trace_log& log, write::whole_file* output) && {
    keep_failure([&] { follow(until, log); });
    keep_failure([&] { states_.measure(latest_); });
    keep_failure([&] {
      if (output == nullptr) return;
      states_.save(*output);
      result_.output = output->name();
    });
    describe_outcome();
    keep_failure([&] { finish(log, options_, result_); });
    if (result_.error) describe_outcome();
    return std::move(result_);
  }

 private:
  /// Runs `action`. Its failure becomes the result, unless an earlier one did.
  template <class Action>
  void keep_failure(Action const& action) {
    auto const keep = [this](std::string const& message) {
      result_.error = result_.error.value_or(message);
    };
    auto const source = traits_.inputs.empty() ? "" : traits_.inputs.front() + ": ";
    try {
      action();
    } catch (error const& failure) {
      keep(failure.what());
    } catch (std::bad_alloc const&) {
      keep(source + "out of memory");
    } catch (std::exception const& failure) {
      keep(source + failure.what());
    }
  }

  void follow(deadline const& until, trace_log& log) {
    constexpr double progress_interval = 0.04;
    double next_progress = 0;
    std::vector<state_change> changes;
    while (!policy_.stopped()) {
      if (until.passed()) return policy_.stop(outcome::limit);
      changes.clear();
      states_.advance(policy_, until, changes);
      if (!changes.empty()) {
        bool const shows_progress = options_.progress && until.elapsed() >= next_progress;
        if (shows_progress || log.is_kept()) states_.measure(changes.back());
        latest_ = changes.back();
        for (auto const& change : changes) log.add(change);
        if (log.wants_anchor_distance()) log.add_anchor_distance(distance_from_anchor());
        if (shows_progress) {
          options_.progress(latest_);
          next_progress = until.elapsed() + progress_interval;
        }
      }
      settling_.follow();
    }
    result_.still_moving = policy_.status() == outcome::converged && policy_.has_stable_span() &&
                           settling_.moves_one_way();
  }

  [[nodiscard]] double distance_from_anchor() {
    if (policy_.quiet_states() == 0 || policy_.status() == outcome::diverged) return 0;
    return gauge_.max_delta(states_.copy_of(policy_.anchor(), policy_),
                            states_.copy_of(policy_.step(), policy_));
  }

  void describe_outcome() {
    auto const status = result_.status = result_.error ? outcome::error : policy_.status();
    auto const if_status = [status](outcome wanted, auto value) {
      return status == wanted ? std::optional{value} : std::nullopt;
    };
    result_.steps = policy_.step();
    result_.changed = latest_.changed;
    result_.max_delta = latest_.max_delta;
    result_.perceptual = options_.comparing.perceptual;
    // Beside a relative tolerance, the absolute one is not what states were held to.
    if (!result_.perceptual && !options_.comparing.is_relative())
      result_.tolerance = rounded(gauge_.tolerance());
    result_.period = if_status(outcome::cycle, policy_.period());
    result_.converged_at = if_status(outcome::converged, policy_.anchor());
    if (traits_.kind != sequence_kind::step_loop && !std::isnan(policy_.anchor_time())) {
      result_.time = if_status(outcome::converged, policy_.anchor_time());
    }
  }

  state_judge& states_;
  sequence_traits const& traits_;
  converge_options const& options_;
  convergence_policy policy_;
  gauge gauge_;
  settling settling_;
  state_change latest_;
  convergence result_;
};

}  // namespace

convergence follow_to_outcome(state_judge& states, scan_engine& engine,
                              sequence_traits const& traits, converge_options const& options) {
  check_limits(options);
  check_file_names(traits.inputs, options);
  std::optional<write::whole_file> output;
  if (!options.output.empty()) output.emplace(options.output);
  trace_log log{options.trace, options.plot};

  deadline const until{options.timeout, interruption_of(options)};
  convergence result;
  if (auto const first = states.begin(until)) {
    if (output) states.check_output(output->name());
    log.add(*first);
    result = sequence_run{states, engine, traits, options, *first}.to_end(
        until, log, output ? &*output : nullptr);
  } else {
    result.status = until.passed() ? outcome::limit : outcome::ended;
    finish(log, options, result);
  }
  result.device = states.device();
  return result;
}

convergence converge_frames(state_source& states, scan_engine& engine,
                            sequence_traits const& traits, converge_options const& options) {
  frame_judge judge{states, traits.kind, engine, options.comparing};
  return follow_to_outcome(judge, engine, traits, options);
}

}  // namespace pxcmp
