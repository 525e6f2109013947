// What `open_isolated` and `decoder_host` say to each other over a socket.
//
// The caller sends a `host_job` and the file's bytes. The host answers with a series of
// `host_reply`s, each followed by its values, until the file has ended or failed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/strip.hpp"
#include "pxcmp/options.hpp"

namespace pxcmp::io {

/// The parts of an `open_request` that are plain values.
struct host_job {
  std::string module;
  std::string file_name;
  std::uint64_t file_bytes = 0;
  reader_choice reader = reader_choice::automatic;
  std::int64_t max_pixels = 0;
  int threads = 1;
  bool may_stop_early = false;
  bool skips_maps = false;
};

enum class host_reply : std::uint8_t {
  memory,         ///< A count of bytes. The host waits for a `true` before it takes them.
  frame,          ///< A `frame_header`.
  rows,           ///< A count of rows, then those rows of each plane without padding.
  end,            ///< The file has been read.
  refusal,        ///< The cause of a `file_error`.
  other_error,    ///< The text of any other `error`.
  out_of_memory,  ///< `std::bad_alloc`.
};

/// Thrown once the other process has closed the socket.
struct peer_gone {};

/// One end of the socket. Both ends come from one build, so plain values go as they lie in memory.
class host_link {
 public:
  /// `wait` returns once the socket is ready for these `poll` events, or throws to give up.
  host_link(int socket, std::function<void(short events)> wait)
      : socket_{socket}, wait_{std::move(wait)} {}

  void send_bytes(std::span<std::byte const> bytes) const;
  void receive_bytes(std::span<std::byte> bytes) const;

  template <class... Values>
  void send(Values const&... values) const {
    (carry<direction::out>(const_cast<Values&>(values)), ...);
  }

  template <class Value>
  [[nodiscard]] Value receive() const {
    Value value{};
    carry<direction::in>(value);
    return value;
  }

 private:
  enum class direction : std::uint8_t { in, out };

  /// Sends or receives, so that each type's fields are listed once. A field that is added to one of
  /// them stops the build here.
  template <direction Way, class Value>
  void carry(Value& value) const {
    auto const carry_all = [this](auto&... fields) { (this->carry<Way>(fields), ...); };
    if constexpr (std::is_trivially_copyable_v<Value>) {
      auto const bytes = std::as_writable_bytes(std::span{&value, 1});
      Way == direction::out ? send_bytes(bytes) : receive_bytes(bytes);
    } else if constexpr (std::is_same_v<Value, host_job>) {
      auto& [module, name, bytes, reader, max_pixels, threads, may_stop_early, skips_maps] = value;
      carry_all(module, name, bytes, reader, max_pixels, threads, may_stop_early, skips_maps);
    } else if constexpr (std::is_same_v<Value, frame_header>) {
      auto& [size, layout, origin, time, orientation, yuv, tags] = value;
      carry_all(size, layout, origin, time, orientation, yuv, tags);
    } else if constexpr (std::is_same_v<Value, pixel_layout>) {
      auto& [model, planes, channels, is_array] = value;
      carry_all(model, planes, channels, is_array);
    } else if constexpr (std::is_same_v<Value, channel_layout>) {
      auto& [name, type, plane, offset, max, padding_bits, holds_integers] = value;
      carry_all(name, type, plane, offset, max, padding_bits, holds_integers);
    } else if constexpr (std::is_same_v<Value, frame_tags>) {
      auto& [colour, range, aspect, delay, plays, scales, rendering, rate, has_sound, remarks] =
          value;
      carry_all(colour, range, aspect, delay, plays, scales, rendering, rate, has_sound, remarks);
    } else if constexpr (std::is_same_v<Value, colour_space_tags>) {
      auto& [profile, primaries, transfer, end_points, gamma, could_be_stated] = value;
      auto bytes = profile ? *profile : std::string{};
      carry_all(bytes, primaries, transfer, end_points, gamma, could_be_stated);
      if constexpr (Way == direction::in) value.set_profile(std::as_bytes(std::span{bytes}));
    } else {
      carry_sequence<Way>(value);
    }
  }

  template <direction Way, class Sequence>
  void carry_sequence(Sequence& items) const {
    auto count = items.size();
    carry<Way>(count);
    if constexpr (Way == direction::in) items.resize(count);
    if constexpr (std::is_trivially_copyable_v<typename Sequence::value_type>) {
      auto const bytes = std::as_writable_bytes(std::span{items});
      Way == direction::out ? send_bytes(bytes) : receive_bytes(bytes);
    } else {
      for (auto& item : items) carry<Way>(item);
    }
  }

  int socket_;
  std::function<void(short)> wait_;
};

/// The bytes of one plane of a strip that `packed_strip` made.
[[nodiscard]] std::span<std::byte> packed_plane(strip const& rows, pixel_layout const& layout,
                                                std::size_t plane);

}  // namespace pxcmp::io
