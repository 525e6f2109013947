#include "io/open_frames.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "core/module.hpp"
#include "io/arrays/raw_layout.hpp"
#include "io/frame_folder.hpp"
#include "io/open_source.hpp"
#include "io/selection.hpp"

namespace pxcmp::io {
namespace {

void refuse_difference(read_options const& given, read_options const& used) {
  if (given.raw != used.raw) {
    throw usage_error{fmt::format(
        "--raw {} applies to no file: it is for those without an image's, a video's or an array's "
        "extension",
        given.raw)};
  }
  if (given.reader != used.reader) {
    throw usage_error{"--reader opencv applies to no file: OpenCV reads no arrays or dumps"};
  }
  if (given.axes != used.axes)
    throw usage_error{"--axes applies to no file: it is for .npy arrays"};
}

/// Nothing also if `other` cannot be read, as the trouble with `dump` comes first.
std::optional<std::string> layout_that_fits(frame_input const& dump, frame_input const& other) {
  if (!dump.request.file || dump.is_live()) return std::nullopt;
  try {
    auto whole = other;
    whole.request.options = with_all_frames(other.request.options);
    whole.request.options.channels.clear();
    auto const frames = whole.open();
    return fitting_raw_layout(frames->next_frame().value(), frames->expected_frames(),
                              dump.request.file->size());
  } catch (error const&) {
    return std::nullopt;
  }
}

std::unique_ptr<source> open_beside(frame_input const& input, frame_input const& other) {
  try {
    return input.open();
  } catch (needs_raw_layout const&) {
    auto const fitting = layout_that_fits(input, other);
    if (!fitting) throw;
    throw needs_raw_layout{input.name, fmt::format("--raw {} fits {}", *fitting, other.name)};
  }
}

}  // namespace

input_kind kind_of(std::string const& name) {
  constexpr unsigned video4linux_major = 81;
  struct stat status {};
  if (name == "-" || name.find('\0') != std::string::npos || stat(name.c_str(), &status) != 0) {
    return input_kind::file;
  }
  if (S_ISDIR(status.st_mode)) return input_kind::folder;
  bool const is_video = S_ISCHR(status.st_mode) && major(status.st_rdev) == video4linux_major;
  return is_video ? input_kind::camera : input_kind::file;
}

frame_input::frame_input(std::string given_name, open_request how, input_file::waiter wait)
    : name{std::move(given_name)}, kind{kind_of(name)}, request{std::move(how)} {
  if (kind == input_kind::file) request.file = std::make_shared<input_file>(name, std::move(wait));
}

std::unique_ptr<source> frame_input::open() const {
  if (kind == input_kind::file) return open_source(request);
  return select(kind == input_kind::folder
                    ? open_frame_folder(name, request)
                    : load_module<capture_opener>("capture_reader")(name, request),
                name, request.options);
}

std::array<std::unique_ptr<source>, 2> open_pair(frame_input const& a, frame_input const& b) {
  auto const used = without_unused({a.request.options, b.request.options}, a.name, b.name);
  refuse_difference(a.request.options, used.a);
  refuse_difference(b.request.options, used.b);
  return {open_beside(a, b), open_beside(b, a)};
}

read_options without_unused(read_options reading, std::vector<std::string> const& names) {
  auto const may_hold_dumps = [](std::string const& name) {
    auto const kind = kind_of(name);
    return kind == input_kind::folder || (kind == input_kind::file && may_be_dump(name));
  };
  auto const may_hold_arrays = [&](std::string const& name) {
    return has_extension(name, "npy") || kind_of(name) == input_kind::folder ||
           (reading.raw.empty() && may_hold_dumps(name));
  };
  auto const is_array_or_dump = [&](std::string const& name) {
    return kind_of(name) == input_kind::file &&
           (has_extension(name, "npy") || (!reading.raw.empty() && may_be_dump(name)));
  };
  if (reading.reader == reader_choice::opencv && !names.empty() &&
      std::ranges::all_of(names, is_array_or_dump)) {
    reading.reader = reader_choice::automatic;
  }
  if (!reading.raw.empty() && std::ranges::none_of(names, may_hold_dumps)) reading.raw.clear();
  if (reading.axes != array_axes::automatic && std::ranges::none_of(names, may_hold_arrays)) {
    reading.axes = array_axes::automatic;
  }
  return reading;
}

pair_read_options without_unused(pair_read_options const& reading, std::string const& a,
                                 std::string const& b) {
  pair_read_options used{without_unused(reading.a, {a, b}), without_unused(reading.b, {a, b})};
  if (reading.a.raw != reading.b.raw) {
    used.a.raw = without_unused(reading.a, {a}).raw;
    used.b.raw = without_unused(reading.b, {b}).raw;
  }
  return used;
}

void refuse_unused(read_options const& reading, std::vector<std::string> const& names) {
  refuse_difference(reading, without_unused(reading, names));
}

}  // namespace pxcmp::io
