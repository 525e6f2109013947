#include "options/shared_options.hpp"

#include <cstdlib>

#include "options/option_values.hpp"
#include "print/log.hpp"
#include "pxcmp/pixel_mask.hpp"

namespace pxcmp::app {
namespace {

constexpr int max_threads = 1024;
constexpr int max_stream = 9999;

reader_choice parse_reader(std::string const& text) {
  using enum reader_choice;
  return parse_choice<reader_choice>(text, "reader", {{"auto", automatic}, {"opencv", opencv}});
}

picture_style parse_style(std::string const& text) {
  using enum picture_style;
  return parse_choice<picture_style>(
      text, "style", {{"marked", marked}, {"mask", mask}, {"heat", heat}, {"side", side}});
}

device_choice device_from_environment() {
  char const* const text = std::getenv("PXCMP_DEVICE");
  if (text == nullptr || *text == '\0') return {};
  try {
    return device_choice::parse(text);
  } catch (usage_error const& failure) {
    throw usage_error{std::string{"PXCMP_DEVICE: "} + failure.what()};
  }
}

}  // namespace

shared_options::shared_options(command_line& line) {
  line.group("What counts as a change");
  line.option("-t,--tolerance", "V|V%", "Let each channel differ by this much (default 0)",
              [this](auto const& text) {
                comparing_.tolerance = parse_amount(text);
                tolerance_given_ = true;
              });
  line.option("--allow", "N|P%", "Let this many pixels change in each frame",
              [this](auto const& text) { comparing_.allow = parse_amount(text); });
  line.option("--ignore", "WxH+X+Y", "Leave out this area; may be repeated",
              [this](auto const& text) { comparing_.ignore.push_back(parse_area(text)); });
  line.single_option("--mask", "FILE", "Leave out the pixels that are not black in this image",
                     [this](auto const& text) { mask_file_ = text; });
  line.flag("--ignore-alpha", comparing_.ignore_alpha, "Compare colour only");
  line.option(
      "--block", "N", "Apply the tolerance to NxN averages; for lossy video try --block 8 -t 16",
      [this](auto const& text) {
        comparing_.block = static_cast<int>(parse_whole(text, 1, compare_options::max_block));
      });
  line.option("--perceptual", "T", "Let colours look this different, 0 to 1; 0.1 is usual",
              [this](auto const& text) { comparing_.perceptual = parse_number(text); });
  line.flag("--aa", comparing_.forgive_anti_aliasing, "Forgive anti-aliased edges");

  line.group("How to run");
  line.option("--device", "DEVICE", "auto, cpu, cuda or cuda:N (default: $PXCMP_DEVICE, or auto)",
              [this](auto const& text) { device_ = device_choice::parse(text); });
  line.option("--reader", "auto|opencv", "opencv shows what an OpenCV program would see",
              [this](auto const& text) { reading_.reader = parse_reader(text); });
  line.option(
      "-j,--threads", "N", "Use this many threads (default: one for each core)",
      [this](auto const& text) { threads_ = static_cast<int>(parse_whole(text, 1, max_threads)); });
  line.option("--stream", "N", "Read this video stream, from 0, where a file has several",
              [this](auto const& text) {
                reading_.stream = static_cast<int>(parse_whole(text, 0, max_stream));
              });
  line.option("--max-pixels", "N", "Refuse larger frames (default 1073741824)",
              [this](auto const& text) { reading_.max_pixels = parse_whole(text, 1); });

  line.group("Output");
  line.flag("--json", json_, "Print each result as one line of JSON");
  line.flag("-q,--quiet", quiet_, "Print no result; the exit status tells");
  line.flag("-v,--verbose", verbose_, "Log the device, readers and timings");
}

void shared_options::add_pair_options(command_line& line) {
  line.group("What counts as a change");
  line.flag("--ignore-tags", comparing_.ignore_tags,
            "Compare samples only, not colour space, pixel aspect, delays or scale");

  line.group("Output");
  line.flag("--first", first_, "Stop at the first change");
  line.flag("--regions", showing_.regions, "List boxes round the changes");
  line.single_option("-o,--output", "PATH",
                     "Draw the difference in this file (for many pairs, a folder)",
                     [this](auto const& text) {
                       if (text.empty()) throw usage_error{"the path is empty"};
                       showing_.path = text;
                     });
  line.option("--style", "marked|mask|heat|side", "How to draw it (default: marked)",
              [this](auto const& text) { showing_.style = parse_style(text); });
}

compare_options shared_options::comparing() const {
  auto options = comparing_;
  options.validate();
  if (mask_file_) {
    options.mask = std::make_shared<pixel_mask const>(pixel_mask::from_file(*mask_file_, reading_));
  }
  return options;
}

compare_options shared_options::comparing_pairs() const {
  auto options = comparing();
  if (first_) options.goal = compare_goal::first_change;
  if (quiet_) options.goal = compare_goal::verdict;
  return options;
}

picture_options shared_options::showing() const {
  auto options = showing_;
  if (options.path.empty() && options.style != picture_style::marked) {
    throw usage_error{"--style needs -o"};
  }
  if (quiet_) options.regions = false;
  if (mask_file_) options.spared.push_back(*mask_file_);
  return options;
}

comparator_settings shared_options::settings() const {
  return {device_ ? *device_ : device_from_environment(), threads_,
          verbose_ ? start_log() : nullptr};
}

}  // namespace pxcmp::app
