// Results as the program prints them: text for people, and the JSON that `read_results` reads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pxcmp/batch.hpp"
#include "pxcmp/streams.hpp"

namespace pxcmp {

/// What a sentence about a loop or a stream needs besides the result.
struct converge_subject {
  std::string name;
  /// What a state is called: "step" or "frame".
  std::string unit;
  bool interrupted = false;
};

/// One line, and under it indented ones for any channels, regions and files written.
[[nodiscard]] std::string text_of(pair_result const& result);
/// "200 pairs: 197 same, 3 different; 2 skipped (not images)".
[[nodiscard]] std::string text_of(batch_summary const& summary);
/// "old/a.txt new/a.txt: skipped (not an image), and its bytes differ".
[[nodiscard]] std::string text_of(skipped_change const& change);
[[nodiscard]] std::string text_of(convergence const& result, converge_subject const& subject);
/// "step 7: 12 pixels changed, max 3", where `unit` is "step".
[[nodiscard]] std::string text_of(state_change const& change, std::string const& unit);

/// One line of valid JSON, with the same fields whatever the status. Bytes in a string that are not
/// UTF-8 become U+FFFD. In a batch, `position` adds the field `n`.
[[nodiscard]] std::string json_line_of(pair_result const& result,
                                       std::optional<std::int64_t> position = {});
/// The line that ends a batch's results, and without which they count as cut short.
[[nodiscard]] std::string json_line_of(batch_summary const& summary);
[[nodiscard]] std::string json_line_of(convergence const& result, std::string const& source);
[[nodiscard]] std::string json_line_of(change_range const& range);
/// For trouble that belongs to no result.
[[nodiscard]] std::string json_line_of(error const& failure);
[[nodiscard]] std::string json_line_of(capabilities const& found);

/// `text` with control characters and bytes that are not UTF-8 escaped, so that a file name cannot
/// break a line, reorder it or drive the terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// "1 pixel", "2 pixels".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);

}  // namespace pxcmp
