#include "io/video/nal_units.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/gops.hpp"

namespace pxcmp::io::video {
namespace {

using namespace std::string_view_literals;

constexpr auto start_code = "\0\0\1"sv;

std::string_view text_of(std::uint8_t const* data, int size) {
  return {reinterpret_cast<char const*>(data), static_cast<std::size_t>(size)};
}

std::string_view take(std::string_view& rest, std::size_t count) {
  if (count > rest.size()) throw cannot_split{"a NAL unit is malformed"};
  auto const taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

/// Big-endian.
std::uint32_t take_number(std::string_view& rest, int bytes) {
  std::uint32_t number = 0;
  for (unsigned char const byte : take(rest, bytes)) number = number << 8 | byte;
  return number;
}

void split_at_start_codes(std::string_view rest, std::vector<std::string_view>& units) {
  for (bool is_unit = false; !rest.empty(); is_unit = true) {
    auto const* const next =
        static_cast<char const*>(memmem(rest.data(), rest.size(), start_code.data(), 3));
    auto const unit = take(rest, next != nullptr ? next - rest.data() : rest.size());
    if (is_unit) units.push_back(unit.substr(0, unit.find_last_not_of('\0') + 1));
    if (next != nullptr) take(rest, start_code.size());
  }
}

/// The numbers are those of H.264's table 7-1.
nal_unit classify_h264(std::string_view const bytes) {
  auto rest = bytes;
  auto const type = take_number(rest, 1) & 31;
  if (type == 7 || type == 8) return {bytes, nal_kind::parameter_set};
  if (type == 6) return {bytes, nal_kind::messages};
  if (type >= 19 && type <= 21) return {bytes, nal_kind::unread_layer};
  if (type < 1 || type > 5) return {bytes};
  // The slice starts with the number of its first macroblock, and 0 is coded as a single 1. Then
  // comes its type, which is intra if it is 2 or 7: 011 or 0001000.
  auto const start = take_number(rest, 1);
  return {bytes, type == 5 ? nal_kind::idr : nal_kind::plain, start >= 0x80,
          start >> 4 == 0b1'011 || start == 0b1'0001000};
}

/// The numbers are those of H.265's table 7-1.
nal_unit classify_hevc(std::string_view const bytes) {
  auto rest = bytes;
  auto const header = take_number(rest, 2);
  auto const type = header >> 9 & 63;
  bool const is_upper_layer = (header >> 3 & 63) != 0;
  if (is_upper_layer) return {bytes, type <= 21 ? nal_kind::unread_layer : nal_kind::other};
  if (type == 63) return {bytes, nal_kind::unread_layer};  // Dolby Vision's enhancement layer.
  if (type == 39) return {bytes, nal_kind::messages};
  if (type >= 32 && type <= 34) return {bytes, nal_kind::parameter_set};
  if (type == 36 || type == 37) return {bytes, nal_kind::sequence_end};
  if (type > 21) return {bytes};
  auto const flags = take_number(rest, 1);
  bool const drops_earlier_pictures = (flags & 0x40) != 0;
  auto kind = nal_kind::splice;
  if (type <= 5) kind = nal_kind::plain;
  if (type == 6 || type == 7) kind = nal_kind::radl;
  if (type == 8 || type == 9) kind = nal_kind::rasl;
  if (type >= 19 && !drops_earlier_pictures) kind = type == 21 ? nal_kind::cra : nal_kind::idr;
  return {bytes, kind, flags >= 0x80, flags >= 0x80 && type >= 16};
}

/// Without the bytes that keep a unit from looking like a start code.
std::string unescaped(std::string_view bytes) {
  std::string plain;
  for (auto at = bytes.find("\0\0\3"sv); at != bytes.npos; at = bytes.find("\0\0\3"sv)) {
    plain += take(bytes, at + 3).substr(0, at + 2);
  }
  return plain.append(bytes);
}

/// A message's type or length: the sum of its bytes, up to the first under 255.
std::size_t take_sum(std::string_view& rest) {
  std::size_t sum = 0;
  for (std::uint32_t byte = 255; byte == 255 && !rest.empty();) sum += byte = take_number(rest, 1);
  return sum;
}

/// Gives zeros past the end.
class bit_reader {
 public:
  explicit bit_reader(std::string bytes) : bytes_{std::move(bytes)} {}

  std::uint32_t take(int count) {
    std::uint32_t number = 0;
    for (; count > 0; --count, ++position_) {
      auto const at = position_ / 8;
      int const byte = at < bytes_.size() ? static_cast<std::uint8_t>(bytes_[at]) : 0;
      number = number << 1 | (byte >> (7 - position_ % 8) & 1);
    }
    return number;
  }

  /// An exponential-Golomb number.
  std::uint32_t take_coded() {
    int zeros = 0;
    while (zeros < 31 && take(1) == 0) ++zeros;
    return (1U << zeros) - 1 + take(zeros);
  }

  void skip_coded(std::uint32_t count) {
    while (count-- > 0) take_coded();
  }

 private:
  std::string bytes_;
  std::size_t position_ = 0;
};

void skip_scaling_list(bit_reader& bits, int length) {
  // It is coded as signed steps, and ends early at 0.
  for (std::uint8_t scale = 8; scale != 0 && length > 0; --length) {
    auto const code = bits.take_coded();
    scale += code % 2 == 1 ? code / 2 + 1 : -(code / 2);
  }
}

/// Reads H.264's sequence parameter set (7.3.2.1.1) up to gaps_in_frame_num_value_allowed_flag.
bool allows_frame_gaps(bit_reader bits) {
  auto const profile = bits.take(8);
  bits.take(16);
  bits.skip_coded(1);
  bool const is_high = profile != 66 && profile != 77 && profile != 88;
  if (is_high) {
    bool const is_444 = bits.take_coded() == 3;
    bits.take(is_444 ? 1 : 0);
    bits.skip_coded(2);
    bits.take(1);
    int const lists = bits.take(1) == 0 ? 0 : is_444 ? 12 : 8;
    for (int i = 0; i < lists; ++i) {
      if (bits.take(1) != 0) skip_scaling_list(bits, i < 6 ? 16 : 64);
    }
  }
  bits.skip_coded(1);
  auto const order_type = bits.take_coded();
  if (order_type == 0) bits.skip_coded(1);
  if (order_type == 1) {
    bits.take(1);
    bits.skip_coded(2);
    bits.skip_coded(std::min(bits.take_coded(), 255U));
  }
  bits.skip_coded(1);
  return bits.take(1) != 0;
}

}  // namespace

nal_syntax::nal_syntax(AVCodecParameters const& stream)
    : is_hevc_{stream.codec_id == AV_CODEC_ID_HEVC} {
  auto const extradata = text_of(stream.extradata, stream.extradata_size);
  std::vector<std::string_view> units;
  if (extradata.starts_with('\1')) {
    units = read_record(extradata);
  } else {
    split_at_start_codes(extradata, units);
  }
  for (auto const unit : units) {
    if (classify(unit).kind == nal_kind::parameter_set) declared_sets_.emplace_back(unit);
  }
}

std::vector<nal_unit> nal_syntax::units_of(AVPacket const& packet) const {
  std::vector<std::string_view> pieces;
  if (!split(packet, pieces)) throw cannot_split{"a NAL unit is malformed"};
  std::vector<nal_unit> units;
  units.reserve(pieces.size());
  for (auto const piece : pieces) units.push_back(classify(piece));
  return units;
}

std::vector<nal_unit> nal_syntax::sound_units_of(AVPacket const& packet) const {
  std::vector<std::string_view> pieces;
  static_cast<void>(split(packet, pieces));
  std::vector<nal_unit> units;
  for (auto const piece : pieces) {
    // No more of a unit is needed to tell its kind.
    if (piece.size() >= (is_hevc_ ? 3 : 2)) units.push_back(classify(piece));
  }
  return units;
}

std::string nal_syntax::find_message(AVPacket const& packet, int type) const {
  for (auto const& unit : sound_units_of(packet)) {
    if (unit.kind != nal_kind::messages) continue;
    auto const plain = unescaped(unit.bytes.substr(is_hevc_ ? 2 : 1));
    for (std::string_view rest = plain; !rest.empty();) {
      bool const is_wanted = std::cmp_equal(take_sum(rest), type);
      auto const length = take_sum(rest);
      auto const contents = take(rest, std::min(length, rest.size()));
      if (is_wanted) return std::string{contents};
    }
  }
  return {};
}

/// Returns false if a length reaches past the packet's end. The pieces before it are kept.
bool nal_syntax::split(AVPacket const& packet, std::vector<std::string_view>& pieces) const {
  auto rest = text_of(packet.data, packet.size);
  if (length_bytes_ == 0) {
    split_at_start_codes(rest, pieces);
    return true;
  }
  while (std::ssize(rest) >= length_bytes_) {
    auto const length = take_number(rest, length_bytes_);
    if (length > rest.size()) return false;
    pieces.push_back(take(rest, length));
  }
  return rest.empty();
}

bool nal_syntax::may_hide_pictures(std::string_view set) const {
  constexpr std::uint32_t hevc_picture_set = 34;
  if (!is_hevc_ || take_number(set, 2) >> 9 != hevc_picture_set) return false;
  // Two exponential-Golomb numbers and one flag come before output_flag_present_flag.
  bit_reader bits{unescaped(set)};
  bits.skip_coded(2);
  bits.take(1);
  return bits.take(1) != 0;
}

bool nal_syntax::may_skip_frames(std::string_view set) const {
  constexpr std::uint32_t h264_sequence_set = 7;
  return !is_hevc_ && (take_number(set, 1) & 31) == h264_sequence_set &&
         allows_frame_gaps(bit_reader{unescaped(set)});
}

/// The decoder configuration record of ISO/IEC 14496-15: avcC or hvcC.
std::vector<std::string_view> nal_syntax::read_record(std::string_view record) {
  std::vector<std::string_view> units;
  auto const take_units = [&](std::uint32_t count) {
    while (count-- > 0) units.push_back(take(record, take_number(record, 2)));
  };
  take(record, is_hevc_ ? 21 : 4);
  length_bytes_ = static_cast<int>(take_number(record, 1) & 3) + 1;
  if (is_hevc_) {
    for (auto arrays = take_number(record, 1); arrays > 0; --arrays) {
      take(record, 1);
      take_units(take_number(record, 2));
    }
  } else {
    take_units(take_number(record, 1) & 31);
    take_units(take_number(record, 1));
  }
  return units;
}

nal_unit nal_syntax::classify(std::string_view bytes) const {
  return is_hevc_ ? classify_hevc(bytes) : classify_h264(bytes);
}

void append_unit(std::string& stream, std::string_view unit) {
  stream.append(start_code).append(unit);
}

}  // namespace pxcmp::io::video
