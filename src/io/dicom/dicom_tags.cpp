#include "io/dicom/dicom_tags.hpp"

#include <fmt/core.h>

#include "io/parts/checksum.hpp"

namespace pxcmp::io::dicom {
namespace {

constexpr tag pixel_spacing = 0x0028'0030;

void read_scale(data_set const& from, frame_tags& tags) {
  auto const intercept = from.numbers(0x0028'1052);
  auto slope = from.numbers(0x0028'1053);
  if (auto dose_scaling = from.numbers(0x3004'000e); !dose_scaling.empty()) slope = dose_scaling;
  if (slope.empty() && intercept.empty()) return;
  tags.scales = {{slope.empty() ? 1 : slope[0], intercept.empty() ? 0 : intercept[0]}};
}

/// The element `id` holds a pixel's height and then its width, in any unit.
void read_aspect(data_set const& from, tag id, frame_tags& tags) {
  auto const sides = from.numbers(id);
  if (sides.size() == 2 && sides[0] > 0 && sides[1] > 0) tags.pixel_aspect = sides[1] / sides[0];
}

/// A viewer starts with this window and its user moves it, so it is only a remark.
void read_window(data_set const& from, frame_tags& tags) {
  auto const centre = from.numbers(0x0028'1050);
  auto const width = from.numbers(0x0028'1051);
  if (centre.empty() || width.empty()) return;
  tags.remarks = fmt::format("a window of {} around {}", width[0], centre[0]);
}

void read_functional_groups(data_set const& groups, frame_tags& tags) {
  for (auto const& transformation : groups.items(0x0028'9145)) read_scale(transformation, tags);
  for (auto const& measures : groups.items(0x0028'9110)) read_aspect(measures, pixel_spacing, tags);
  for (auto const& display : groups.items(0x0028'9132)) read_window(display, tags);
}

/// The tables that map grey samples to values, to grey levels or to added colours.
std::string describe_tables(data_set const& content) {
  checksum sum;
  auto const add = [&sum](data_set const& from, std::initializer_list<tag> ids) {
    for (auto const id : ids) {
      auto const words = from.words(id);
      if (!words.empty()) sum.add({reinterpret_cast<char const*>(words.data()), 2 * words.size()});
    }
  };
  for (tag const sequence : {0x0028'3000, 0x0028'3010}) {
    for (auto const& table : content.items(sequence)) add(table, {0x0028'3002, 0x0028'3006});
  }
  if (content.text(0x0028'0004).starts_with("MONO")) {
    add(content, {0x0028'1101, 0x0028'1201, 0x0028'1202, 0x0028'1203});
  }
  // MONOCHROME1 implies this shape, and its samples are inverted already.
  bool const is_inverted =
      content.text(0x2050'0020) == "INVERSE" && content.text(0x0028'0004) != "MONOCHROME1";
  return (sum.empty() ? "no lookup tables" : "lookup tables " + sum.text()) +
         (is_inverted ? ", inverted" : "");
}

}  // namespace

dicom_tags::dicom_tags(data_set const& content) : frames_{content.items(0x5200'9230)} {
  auto const profile = content.bytes(0x0028'2000);
  shared_.colour.set_profile(std::as_bytes(std::span{profile}));
  // The ratio itself is stated only where no spacing is: as scanned, at the detector or in the
  // body.
  for (tag const id : {0x0028'0034U, 0x0018'2010U, 0x0018'1164U, pixel_spacing}) {
    read_aspect(content, id, shared_);
  }
  shared_.rendering = describe_tables(content);
  read_scale(content, shared_);
  read_window(content, shared_);
  for (auto const& groups : content.items(0x5200'9229)) read_functional_groups(groups, shared_);
}

frame_tags dicom_tags::of_frame(std::size_t number) const {
  auto tags = shared_;
  if (number < frames_.size()) read_functional_groups(frames_[number], tags);
  return tags;
}

}  // namespace pxcmp::io::dicom
