// How one sample is read, widened and compared. Both back ends compile this.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "pxcmp/detail/distance.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp {

/// Reads a `T` at any alignment.
template <class T>
PXCMP_HOST_DEVICE T load(void const* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

/// The bits of an IEEE half.
enum class half_bits : std::uint16_t {};

template <class Stored>
PXCMP_HOST_DEVICE auto value_of(Stored sample) {
  if constexpr (std::is_same_v<Stored, half_bits>) {
    // The exponent's bias grows from 15 to 127. A subnormal is read as if it had a leading 1, which
    // is then taken away: arithmetic on a subnormal float costs some processors 100 cycles.
    auto const bits = static_cast<std::uint32_t>(sample);
    bool const is_subnormal = (bits & 0x7c00U) == 0;
    std::uint32_t const fields = ((bits & 0x7fffU) << 13) + ((is_subnormal ? 113U : 112U) << 23);
    float const magnitude = load<float>(&fields) - (is_subnormal ? 0x1p-14F : 0.0F);
    std::uint32_t const non_finite = (bits & 0x7c00U) == 0x7c00U ? 0x7f80'0000U : 0;
    std::uint32_t const sign = (bits & 0x8000U) << 16;
    std::uint32_t const whole = load<std::uint32_t>(&magnitude) | non_finite | sign;
    return load<float>(&whole);
  } else {
    return sample;
  }
}

template <class Stored>
inline constexpr bool is_stored_float =
    std::is_floating_point_v<Stored> || std::is_same_v<Stored, half_bits>;

/// The unsigned type of a float's size.
template <class Stored>
using bits_of =
    std::conditional_t<sizeof(Stored) == 2, std::uint16_t,
                       std::conditional_t<sizeof(Stored) == 4, std::uint32_t, std::uint64_t>>;

template <class Stored>
PXCMP_HOST_DEVICE bool is_nan(Stored sample) {
  if constexpr (std::is_same_v<Stored, half_bits>) {
    return (static_cast<std::uint16_t>(sample) & 0x7fff) > 0x7c00;
  } else {
    return std::isnan(sample);
  }
}

/// False for NaN too. A gap is never negative.
PXCMP_HOST_DEVICE inline bool is_finite_gap(double gap) {
  return gap <= std::numeric_limits<double>::max();
}

/// Calls `action` with a value of the C++ type that stores `type`.
PXCMP_CALLS_EITHER_SIDE
template <class Action>
PXCMP_HOST_DEVICE auto with_stored_type(sample_type type, Action action) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type, which the check ignores.
  switch (type) {
    case sample_type::u8:
      return action(std::uint8_t{});
    case sample_type::u16:
      return action(std::uint16_t{});
    case sample_type::u32:
      return action(std::uint32_t{});
    case sample_type::i8:
      return action(std::int8_t{});
    case sample_type::i16:
      return action(std::int16_t{});
    case sample_type::i32:
      return action(std::int32_t{});
    case sample_type::f16:
      return action(half_bits{});
    case sample_type::f32:
      return action(float{});
    default:
      return action(double{});
  }
  // NOLINTEND(bugprone-branch-clone)
}

/// Whether a `Work`, the type that a comparison computes in, is ever asked to hold a `Stored`.
/// It is an unsigned integer where both images are unsigned and of 16 bits at most, else double.
template <class Work, class Stored>
inline constexpr bool holds = std::is_floating_point_v<Work> ||
                              (std::is_unsigned_v<Stored> && sizeof(Stored) <= 2 &&
                               sizeof(Stored) <= sizeof(Work));

/// How a channel's stored values reach the units that both images share.
struct widening {
  enum class kind : std::uint8_t {
    none,
    multiply,   ///< v * to
    rescale,    ///< v * to / from, to the nearest whole number
    to_float,   ///< v / from, rounded to float
    to_double,  ///< v / from
    constant,   ///< The image has no such channel, and `to` stands in for it.
  };

  kind how = kind::none;
  std::uint32_t from = 1;
  std::uint32_t to = 1;
};

/// Calls `action` with the function that widens a `Work`, unless there is nothing to do. Choosing
/// first lets a caller put a whole loop inside `action`.
template <class Work, class Action>
PXCMP_HOST_DEVICE void with_widening(widening const rule, Action action) {
  using product = std::conditional_t<std::is_integral_v<Work>, std::uint32_t, std::uint64_t>;
  using kind = widening::kind;
  if (rule.how == kind::none) return;
  if (rule.how == kind::constant) {
    action([rule](Work) { return static_cast<Work>(rule.to); });
  } else if (rule.how == kind::multiply) {
    action([rule](Work v) { return static_cast<Work>(v * static_cast<Work>(rule.to)); });
  } else if (rule.how == kind::rescale) {
    action([rule](Work v) {
      product const nearest = (static_cast<product>(v) * rule.to + rule.from / 2) / rule.from;
      return static_cast<Work>(nearest);
    });
  } else if constexpr (std::is_floating_point_v<Work>) {
    if (rule.how == kind::to_float) {
      action([rule](Work v) -> Work { return static_cast<float>(v / rule.from); });
    } else {
      action([rule](Work v) { return v / rule.from; });
    }
  }
}

}  // namespace pxcmp
