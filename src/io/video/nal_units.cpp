#include "io/video/nal_units.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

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
  if (type < 1 || type > 5) return {bytes};
  // The slice starts with the number of its first macroblock, and 0 is coded as a single 1.
  return {bytes, type == 5 ? nal_kind::idr : nal_kind::plain, take_number(rest, 1) >= 0x80};
}

/// The numbers are those of H.265's table 7-1.
nal_unit classify_hevc(std::string_view const bytes) {
  auto rest = bytes;
  auto const header = take_number(rest, 2);
  auto const type = header >> 9 & 63;
  if ((header >> 3 & 63) != 0) return {bytes};  // FFmpeg decodes only the base layer.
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
  return {bytes, kind, flags >= 0x80};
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
  auto rest = text_of(packet.data, packet.size);
  std::vector<std::string_view> pieces;
  if (length_bytes_ == 0) split_at_start_codes(rest, pieces);
  while (length_bytes_ != 0 && !rest.empty()) {
    pieces.push_back(take(rest, take_number(rest, length_bytes_)));
  }
  std::vector<nal_unit> units;
  units.reserve(pieces.size());
  for (auto const piece : pieces) units.push_back(classify(piece));
  return units;
}

bool nal_syntax::may_hide_pictures(std::string_view set) const {
  constexpr std::uint32_t hevc_picture_set = 34;
  if (!is_hevc_ || take_number(set, 2) >> 9 != hevc_picture_set) return false;
  // Two exponential-Golomb numbers and one flag come before output_flag_present_flag.
  std::uint64_t bits = take_number(set, 3);
  bits <<= 40;
  for (int i = 0; i < 2; ++i) bits <<= std::min(2 * std::countl_zero(bits) + 1, 63);
  return (bits >> 62 & 1) != 0;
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
