#include "converge/driver.hpp"

#include <cmath>
#include <filesystem>
#include <new>

#include <fmt/core.h>

#include "converge/change_log.hpp"
#include "converge/frame_judge.hpp"
#include "io/open_source.hpp"

namespace pxcmp {
namespace {

void check_limits(converge_options const& options) {
  options.comparing.validate();
  if (options.max_steps.value_or(0) < 0) throw usage_error{"the step limit cannot be negative"};
  if (options.timeout && !(*options.timeout > 0)) throw usage_error{"the timeout must be over 0"};
  if (auto const& stable = options.stable;
      stable && (stable->states > 0) == (stable->seconds > 0)) {
    throw usage_error{"a stable run must be either some states or some time"};
  }
}

bool is_frame_in(std::string const& folder, std::string const& name) {
  std::error_code missing;
  auto const path = std::filesystem::canonical(name, missing);
  return !missing && io::has_image_extension(path.native()) &&
         std::filesystem::equivalent(path.parent_path(), folder, missing);
}

void check_file_names(std::vector<std::string> const& inputs, converge_options const& options) {
  std::vector<std::string> outputs;
  for (auto const& name : {options.output, options.trace, options.plot}) {
    if (name.empty()) continue;
    for (auto const& input : inputs) {
      if (write::is_same_file(name, input) || is_frame_in(input, name)) {
        throw file_error{name, "would replace an input"};
      }
    }
    for (auto const& other : outputs) {
      if (write::is_same_file(name, other)) throw file_error{name, "is named for two outputs"};
    }
    outputs.push_back(name);
  }
}

/// Runs `action`. Its failure becomes the result, unless an earlier one did.
template <class Action>
void keep_failure(convergence& result, Action const& action) {
  try {
    action();
  } catch (std::bad_alloc const&) {
    result.error = result.error.value_or("out of memory");
  } catch (error const& failure) {
    result.error = result.error.value_or(failure.what());
  }
}

void follow(state_judge& states, convergence_policy& policy, deadline const& until, change_log& log,
            state_change& latest, converge_options const& options) {
  constexpr double progress_interval = 0.04;
  double next_progress = 0;
  std::vector<state_change> changes;
  while (!policy.stopped()) {
    if (until.passed()) return policy.stop(outcome::limit);
    changes.clear();
    states.advance(policy, until, changes);
    if (changes.empty()) continue;
    bool const shows_progress = options.progress && until.elapsed() >= next_progress;
    if (shows_progress || log.is_kept()) states.measure(changes.back());
    latest = changes.back();
    for (auto const& change : changes) log.add(change);
    if (!shows_progress) continue;
    options.progress(latest);
    next_progress = until.elapsed() + progress_interval;
  }
}

void finish(change_log& log, converge_options const& options, convergence& result) {
  log.finish();
  if (!options.trace.empty()) result.trace = options.trace;
  if (!options.plot.empty()) result.plot = options.plot;
}

void describe_outcome(convergence& result, convergence_policy const& policy,
                      state_change const& last) {
  result.status = result.error ? outcome::error : policy.status();
  result.steps = policy.step();
  result.changed = last.changed;
  result.max_delta = last.max_delta;
  if (result.status == outcome::cycle) result.period = policy.period();
  if (result.status != outcome::converged) return;
  result.converged_at = policy.anchor();
  if (policy.rule().kind != sequence_kind::step_loop && !std::isnan(policy.anchor_time())) {
    result.time = policy.anchor_time();
  }
}

}  // namespace

convergence converge(state_judge& states, sequence_traits const& traits,
                     converge_options const& options) {
  check_limits(options);
  check_file_names(traits.inputs, options);
  std::optional<write::whole_file> output;
  if (!options.output.empty()) output.emplace(options.output);
  change_log log{options.trace, options.plot};

  deadline const until{options.timeout, options.interrupt};
  convergence result;
  if (auto const first = states.begin(until)) {
    if (output) states.check_output(output->name());
    log.add(*first);
    convergence_policy policy{{traits.kind, options.stable.value_or(state_span{}),
                               options.max_steps.value_or(traits.default_max_steps)},
                              first->time.value_or(NAN)};
    auto latest = *first;
    keep_failure(result, [&] { follow(states, policy, until, log, latest, options); });
    keep_failure(result, [&] { states.measure(latest); });
    keep_failure(result, [&] {
      if (!output) return;
      states.save(*output);
      result.output = output->name();
    });
    keep_failure(result, [&] { finish(log, options, result); });
    describe_outcome(result, policy, latest);
  } else {
    finish(log, options, result);
    result.status = until.passed() ? outcome::limit : outcome::ended;
  }
  result.device = states.device();
  return result;
}

convergence converge(state_source& states, engine& tools, sequence_traits const& traits,
                     converge_options const& options) {
  frame_judge judge{states, traits.kind, tools, options.comparing};
  return converge(judge, traits, options);
}

}  // namespace pxcmp
