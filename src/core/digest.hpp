#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace pxcmp {

/// FNV-1a of a sequence of names. It is the same on every machine, which `std::hash` is not.
class digest {
 public:
  digest& add(std::string_view name) {
    for (unsigned char const byte : name) value_ = (value_ ^ byte) * prime;
    value_ *= prime;  // A NUL ends the name.
    return *this;
  }

  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", value_); }

 private:
  static constexpr std::uint64_t prime = 0x100'0000'01b3;
  std::uint64_t value_ = 0xcbf2'9ce4'8422'2325;
};

}  // namespace pxcmp
