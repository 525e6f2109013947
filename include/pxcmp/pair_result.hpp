#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "pxcmp/comparison.hpp"

namespace pxcmp {

enum class pair_status : std::uint8_t { same, within, different, only_a, only_b, error };

inline constexpr std::array pair_statuses{pair_status::same,      pair_status::within,
                                          pair_status::different, pair_status::only_a,
                                          pair_status::only_b,    pair_status::error};

[[nodiscard]] constexpr bool passes(pair_status status) {
  return status == pair_status::same || status == pair_status::within;
}

/// The names that JSON results use.
[[nodiscard]] constexpr std::string_view name_of(pair_status status) {
  constexpr std::string_view names[] = {"same", "within", "different", "only_a", "only_b", "error"};
  return names[static_cast<int>(status)];
}

[[nodiscard]] constexpr std::string_view name_of(difference_kind reason) {
  constexpr std::string_view names[] = {"tags", "pixels", "frames", "size", "channels"};
  return names[static_cast<int>(reason)];
}

/// The one note with fixed words. It tells how a result was found, and nothing about the files.
inline constexpr char const* not_decoded_note = "not decoded";

/// What became of two named files, including the cases in which they could not be compared.
struct pair_result {
  std::string a;
  std::string b;
  pair_status status = pair_status::error;
  /// Present for `same`, `within` and `different`.
  std::optional<comparison> compared;
  /// The message for `error`.
  std::string error;

  /// Runs `compare`, which returns a `comparison`, and keeps its result or its failure.
  template <class Compare>
  [[nodiscard]] static pair_result of(std::string a, std::string b, Compare&& compare) {
    pair_result result{std::move(a), std::move(b)};
    try {
      result.compared = compare();
      result.status = result.compared->status == verdict::same     ? pair_status::same
                      : result.compared->status == verdict::within ? pair_status::within
                                                                   : pair_status::different;
    } catch (std::bad_alloc const&) {
      result.error = result.a + ", " + result.b + ": out of memory";
    } catch (std::exception const& failure) {
      result.error = failure.what();
    }
    return result;
  }
};

/// Whether a list of results should show this one: it is not the same, or has a note about its
/// files.
[[nodiscard]] inline bool is_noteworthy(pair_result const& result) {
  if (result.status != pair_status::same) return true;
  auto const& notes = result.compared->notes;
  return std::any_of(notes.begin(), notes.end(),
                     [](auto const& note) { return note != not_decoded_note; });
}

}  // namespace pxcmp
