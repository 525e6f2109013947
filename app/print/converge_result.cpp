#include "print/converge_result.hpp"

#include <fmt/core.h>

#include "print/console.hpp"
#include "print/json_line.hpp"
#include "print/pair_text.hpp"

namespace pxcmp::app {
namespace {

std::string change_text(std::int64_t changed, std::optional<double> max_delta) {
  auto const count = counted(changed, "pixel") + " changed";
  return max_delta ? count + ", max " + sample_text(*max_delta) : count;
}

std::string outcome_text(convergence const& result, converge_subject const& subject) {
  if (!result.steps) return fmt::format("not converged: no {} came", subject.unit);
  auto const last = fmt::format("{} {}", subject.unit, *result.steps);
  switch (result.status) {
    case outcome::converged:
      return fmt::format("converged at {} {}{}, quiet up to {}", subject.unit, *result.converged_at,
                         result.time ? fmt::format(" ({:.3f} s)", *result.time) : "", last);
    case outcome::cycle:
      return fmt::format("cycle of period {}, found at {}", *result.period, last);
    case outcome::diverged:
      return "diverged: NaN or infinity at " + last;
    case outcome::ended:
      return "not converged: ended at " + last;
    default:
      return fmt::format("not converged: {} at {}",
                         subject.interrupted ? "interrupted" : "limit reached", last);
  }
}

}  // namespace

std::string text_of(convergence const& result, converge_subject const& subject) {
  auto line = subject.name + ": " + outcome_text(result, subject);
  bool const was_moving = result.status == outcome::limit || result.status == outcome::ended;
  if (was_moving && result.changed) {
    line += " (" + change_text(*result.changed, result.max_delta) + ')';
  }
  if (result.tolerance) line += fmt::format("; tolerance {:g}", *result.tolerance);
  if (result.perceptual) line += fmt::format("; perceptual tolerance {:g}", *result.perceptual);
  if (result.still_moving) line += "; note: the state was still moving one way";
  if (result.passed_over) line += "; passed over " + *result.passed_over;
  if (result.output) line += "; saved " + *result.output;
  return printable(line);
}

std::string progress_text(state_change const& change, std::string const& unit) {
  auto state = fmt::format("{} {}", unit, change.step);
  if (!change.changed) return state;
  return state + ": " + change_text(*change.changed, change.max_delta);
}

std::string json_line_of(convergence const& result, std::string const& source) {
  json fields;
  fields["status"] = name_of(result.status);
  fields["converged_at"] = json_of(result.converged_at);
  fields["steps"] = json_of(result.steps);
  fields["time"] = json_of(result.time);
  fields["period"] = json_of(result.period);
  fields["changed"] = json_of(result.changed);
  fields["max_delta"] = json_of(result.max_delta);
  fields["output"] = json_of(result.output);
  fields["device"] = json_of(result.device);
  fields["error"] = json_of(result.error);
  fields["source"] = source;
  fields["trace"] = json_of(result.trace);
  fields["plot"] = json_of(result.plot);
  fields["passed_over"] = json_of(result.passed_over);
  fields["tolerance"] = json_of(result.tolerance);
  fields["perceptual"] = json_of(result.perceptual);
  fields["still_moving"] = result.still_moving;
  return line_of(fields);
}

}  // namespace pxcmp::app
