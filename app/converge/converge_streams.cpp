#include "converge/converge_streams.hpp"

#include "heap.hpp"
#include "options/converge_values.hpp"
#include "pxcmp/streams.hpp"

namespace pxcmp::app {

stream_forms::stream_forms(command_line& line) {
  line.group("Streams");
  line.single_option("--follow", "PATH", "Watch a file being rewritten, or a folder being filled",
                     [this](std::string const& text) {
                       if (text.empty()) throw usage_error{"the name is empty"};
                       followed_ = text;
                     });
}

converge_form stream_forms::choose(converge_operands const& operands) const {
  auto const& names = operands.names;
  if (followed_) {
    if (!names.empty()) {
      throw usage_error{"extra operand '" + names[0] + "'; a producer follows --"};
    }
    return {*followed_, "frame",
            [path = *followed_, producer = operands.command](auto const& options) {
              return converge_follow(path, producer, options);
            }};
  }
  auto const source = only_source(names);
  use_one_heap();
  return {source, "frame",
          [source](auto const& options) { return converge_stream(source, options); }};
}

}  // namespace pxcmp::app
