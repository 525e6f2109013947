#include "print/json_line.hpp"

#include <cmath>

#include "print/console.hpp"

namespace pxcmp::app {

std::string line_of(json const& value) {
  return printable_json(value.dump(-1, ' ', false, json::error_handler_t::replace));
}

json json_of(double number) {
  constexpr double exact_whole_numbers = 0x1p53;
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number > 0 ? "inf" : "-inf";
  if (number == std::floor(number) && std::abs(number) < exact_whole_numbers) {
    return static_cast<std::int64_t>(number);
  }
  return number;
}

json json_of(std::int64_t number) { return number; }
json json_of(std::string const& text) { return text; }
json json_of(extent size) { return json::array({size.width, size.height}); }
json json_of(rect const& area) { return json::array({area.x, area.y, area.width, area.height}); }

}  // namespace pxcmp::app
