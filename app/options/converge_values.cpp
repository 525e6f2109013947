#include "options/converge_values.hpp"

#include <fmt/core.h>

#include "pxcmp/error.hpp"
#include "pxcmp/option_text.hpp"

namespace pxcmp::app {

double parse_seconds(std::string_view text) {
  double seconds = 0;
  try {
    seconds = parse_number(text.substr(0, text.size() - (text.ends_with('s') ? 1 : 0)));
  } catch (usage_error const&) {
    seconds = 0;  // Refused below, with the whole of the text.
  }
  if (seconds == 0) throw usage_error{fmt::format("'{}' is not a time over 0, such as 2.5s", text)};
  return seconds;
}

state_span parse_span(std::string_view text, std::int64_t least) {
  if (text.ends_with('s')) return {.seconds = parse_seconds(text)};
  return {.states = parse_whole(text, least)};
}

std::string only_source(std::vector<std::string> const& operands) {
  if (operands.empty()) throw usage_error{"a SOURCE is needed; see --help"};
  if (operands.size() > 1)
    throw usage_error{"extra operand '" + operands[1] + "'; give one SOURCE"};
  return operands.front();
}

}  // namespace pxcmp::app
