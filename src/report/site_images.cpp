#include "report/site_images.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>

#include <fmt/core.h>

#include "io/formats.hpp"
#include "io/open_frames.hpp"
#include "io/open_source.hpp"
#include "pxcmp/option_table.hpp"
#include "report/trace_plot.hpp"
#include "write/whole_file.hpp"

namespace pxcmp::report {
namespace {

namespace fs = std::filesystem;

/// Where the job saw the file, or else under the current folder, as after a download of artifacts.
/// A pipe or a device is never opened: what the job read from it is gone.
std::string locate(std::string const& name, std::string const& cwd) {
  std::error_code missing;
  for (auto const& place : {fs::path{cwd} / name, fs::path{name}}) {
    bool const is_there = fs::is_regular_file(place, missing) || fs::is_directory(place, missing);
    if (is_there) return place == "-" ? "./-" : place;
  }
  constexpr std::string_view replacement_character = "\xef\xbf\xbd";
  throw file_error{name, name.find(replacement_character) == std::string::npos
                             ? "no such file any more"
                             : "cannot be found, as JSON holds only names in UTF-8"};
}

/// "png" or "jpg" if a browser shows the samples as they are compared, or else empty.
std::string_view browser_extension(std::string const& name, read_options const& reading) {
  auto const file = io::frame_input{name, {}}.request.file;
  if (!file) return {};
  auto const* const format = io::find_format(*file);
  if (format == nullptr || (format->id != "png" && format->id != "jpeg")) return {};
  auto const header = io::open_source({file, reading})->next_frame();
  bool const is_plain = !header->time && header->layout.model != colour_model::other &&
                        header->layout.channels.front().type == sample_type::u8;
  return is_plain ? format->usual_extension() : "";
}

void copy_file(std::string const& name, std::string const& to) {
  io::input_file from{name};
  constexpr std::size_t piece_bytes = 1 << 20;
  byte_buffer const piece{piece_bytes};
  write::whole_file copy{to};
  for (std::uint64_t done = 0; done < from.size(); done += piece_bytes) {
    copy.write(piece.bytes().first(from.read(done, piece.bytes())));
  }
  copy.commit();
}

/// Gathers the images of one result.
class gatherer {
 public:
  gatherer(site_folder const& site, std::int64_t number, batch::memory_budget& memory)
      : site_{site}, number_{number}, held_{memory}, reading_{held_.watching({})} {}

  shown_images of(stored_pair const& pair) && {
    auto const& result = pair.result;
    cwd_ = pair.cwd;
    if (result.status == verdict::only_a) add_image("a", result.a);
    if (result.status == verdict::only_b) add_image("b", result.b);
    if (result.status == verdict::different) {
      auto const& figures = *result.compared;
      attempt([&] {
        read_as_.a = held_.watching(parse_reading_words(figures.read_a));
        read_as_.b = held_.watching(parse_reading_words(figures.read_b));
      });
      if (figures.reason == difference_kind::frames && !figures.first) {
        add_extra_frame(result.a, result.b, figures);
      } else {
        add_pair(result.a, result.b, figures);
      }
      if (figures.picture) add_image("picture", *figures.picture);
    }
    if (result.compared && result.compared->plot) add_image("plot", *result.compared->plot);
    return std::move(shown_);
  }

  shown_images of(stored_loop const& loop) && {
    if (loop.result.plot) {
      add_image("plot", *loop.result.plot);
    } else if (loop.result.trace) {
      attempt([&] {
        add("plot", "png", [&](auto const& path) {
          plot_trace(locate(*loop.result.trace, cwd_), path, loop.result);
        });
      });
    } else if (!loop.result.error) {
      shown_.notes.emplace_back("For a plot, give converge --trace or --plot.");
    }
    if (loop.result.output) add_image("output", *loop.result.output);
    return std::move(shown_);
  }

 private:
  void add_pair(std::string const& a, std::string const& b, comparison const& figures) {
    auto frame = figures.first ? figures.first->frame : 0;
    // Under --allow or limits, the first frame with a change need not be the first that fails.
    if (figures.limit) frame = figures.limit->frame;
    if (figures.regions && !figures.regions->empty()) frame = figures.regions->front().frame;
    bool const by_tags = figures.reason == difference_kind::tags;
    if (by_tags && !figures.tags.empty()) frame = figures.tags.front().frame;
    if (frame > 0 || figures.frames_a > 1 || figures.frames_b > 1) shown_.frame = frame;
    // A browser applies the tags of a copied file. That is right where only tags differ. Elsewhere,
    // unlike tags (even those only noted) would make equal samples look different, so the images
    // are drawn from their samples.
    bool const is_read_whole = figures.read_a.empty() && figures.read_b.empty();
    bool const may_copy = !shown_.frame && is_read_whole &&
                          (by_tags || (figures.tags.empty() && figures.notes.empty()));
    auto const exposure = add_exposed(a, b, frame, figures);
    if (!exposure) {
      add_image("a", a, frame, may_copy);
      add_image("b", b, frame, may_copy);
    }
    // A limit on NaNs can fail two equal images.
    bool const has_difference = !by_tags && !(figures.limit && figures.max_delta == 0);
    if (shown_.notes.empty() && has_difference) attempt([&] { add_difference(a, b); });
    if (exposure) shown_.notes.push_back("Shown from black to white: " + *exposure + '.');
  }

  /// Adds both images only if their usual colours would hide the change, and returns their label.
  std::optional<std::string> add_exposed(std::string const& a, std::string const& b,
                                         std::int64_t frame, comparison const& figures) {
    if (!figures.first) return std::nullopt;
    bool const has_regions = figures.regions && !figures.regions->empty();
    auto const area = has_regions ? figures.regions->front().box
                                  : figures.box.value_or(rect{0, 0, max_side, max_side});
    std::optional<std::string> label;
    try {
      label = save_exposed({locate(a, cwd_), site_.path_of(name_of("a", "png")), read_as_.a},
                           {locate(b, cwd_), site_.path_of(name_of("b", "png")), read_as_.b}, frame,
                           area);
    } catch (error const&) {
      return std::nullopt;  // `add_image` meets the same trouble, and still shows the other file.
    }
    if (!label) return std::nullopt;
    for (auto const* const role : {"a", "b"}) {
      shown_.addresses[role] = site_folder::address_of(name_of(role, "png"));
    }
    return label;
  }

  /// All that the two have in common is alike, so the first frame beyond it is the difference.
  void add_extra_frame(std::string const& a, std::string const& b, comparison const& figures) {
    constexpr auto unknown = std::numeric_limits<std::int64_t>::max();
    auto const frames_a = figures.frames_a.value_or(unknown);
    auto const frames_b = figures.frames_b.value_or(unknown);
    shown_.frame = std::min(frames_a, frames_b);
    add_image(frames_a > frames_b ? "a" : "b", frames_a > frames_b ? a : b, *shown_.frame, false);
  }

  void add_difference(std::string const& a, std::string const& b) {
    auto const name = name_of("difference", "png");
    comparator pairs{{.threads = 1}};
    auto const draw = [&](std::string const& one, std::string const& other,
                          pair_read_options const& reading) {
      return compare_and_show(pairs, one, other,
                              {.path = site_.path_of(name), .style = picture_style::heat},
                              {.goal = compare_goal::first_change, .ignore_tags = true}, reading);
    };
    auto found = draw(locate(a, cwd_), locate(b, cwd_), read_as_);
    if (found.passed()) {
      shown_.notes.emplace_back("The files have changed since, and are now the same.");
    } else if (shown_.frame && found.first && found.first->frame != *shown_.frame) {
      // This exact comparison stopped at an earlier frame, which the batch's options forgave. So
      // compare the two images that the page shows.
      found =
          draw(site_.path_of(name_of("a", "png")), site_.path_of(name_of("b", "png")), reading_);
      if (found.passed()) shown_.notes.emplace_back("The difference does not show in 8 bits.");
    }
    if (found.picture) shown_.addresses["difference"] = site_folder::address_of(name);
  }

  [[nodiscard]] std::string name_of(std::string_view role, std::string_view extension) const {
    return fmt::format("{}-{}.{}", number_, role, extension);
  }

  void add_image(std::string const& role, std::string const& name, std::int64_t frame = 0,
                 bool may_copy = true) {
    attempt([&] {
      auto const place = locate(name, cwd_);
      auto const& reading = role == "a" ? read_as_.a : role == "b" ? read_as_.b : reading_;
      auto const extension = may_copy ? browser_extension(place, reading_) : "";
      if (!extension.empty()) {
        add(role, extension, [&](auto const& path) { copy_file(place, path); });
      } else {
        add(role, "png", [&](auto const& path) { save_for_display(place, frame, path, reading); });
      }
    });
  }

  /// `write` gets the path to write to.
  template <class Write>
  void add(std::string const& role, std::string_view extension, Write const& write) {
    auto const name = name_of(role, extension);
    write(site_.path_of(name));
    shown_.addresses[role] = site_folder::address_of(name);
  }

  template <class Work>
  void attempt(Work const& work) {
    try {
      work();
    } catch (error const& failure) {
      if (site_.holds(failure.path())) throw;  // The report itself cannot be written.
      shown_.notes.emplace_back(failure.what());
    }
  }

  site_folder const& site_;
  std::int64_t number_;
  batch::memory_budget::claim held_;
  read_options reading_;
  /// For the two files of a pair, as its comparison read them.
  pair_read_options read_as_{reading_};
  std::string cwd_;
  shown_images shown_;
};

}  // namespace

shown_images site_images::add(std::int64_t number, stored_pair const& pair) {
  return gatherer{site_, number, memory_}.of(pair);
}

shown_images site_images::add(std::int64_t number, stored_loop const& loop) {
  return gatherer{site_, number, memory_}.of(loop);
}

}  // namespace pxcmp::report
