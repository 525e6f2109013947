#include "io/frame_folder.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "io/open_source.hpp"
#include "io/selection.hpp"
#include "os/ordered_queue.hpp"

namespace pxcmp::io {
namespace {

namespace fs = std::filesystem;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Removes the number that `text` starts with, and returns it without leading zeros.
std::string_view take_number(std::string_view& text) {
  auto number = text.substr(0, std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
  text.remove_prefix(number.size());
  number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
  return number;
}

bool naturally_before(std::string_view const a, std::string_view const b) {
  auto rest_a = a;
  auto rest_b = b;
  while (!rest_a.empty() && !rest_b.empty()) {
    if (is_digit(rest_a[0]) && is_digit(rest_b[0])) {
      auto const one = take_number(rest_a);
      auto const other = take_number(rest_b);
      if (one != other) return std::pair{one.size(), one} < std::pair{other.size(), other};
    } else if (rest_a[0] == rest_b[0]) {
      rest_a.remove_prefix(1);
      rest_b.remove_prefix(1);
    } else {
      break;
    }
  }
  return rest_a != rest_b ? rest_a < rest_b : a < b;
}

/// One that only claims to be an image is a frame too, so that what is wrong with it is reported.
bool is_frame(fs::path const& path, read_options const& options) {
  std::error_code unreadable;
  auto const status = fs::status(path, unreadable);
  if (!fs::is_regular_file(status)) return unreadable && has_image_extension(path.native());
  if (has_image_extension(path.native())) return true;
  if (!options.raw.empty() && may_be_dump(path.native())) return true;
  input_file file{path};
  return is_still_image(file);
}

/// A file whose first frame is started, and may be decoded.
struct started_image {
  std::unique_ptr<source> reader;
  frame_header header;
  std::optional<strip> pixels;
};

started_image start_image(open_request request, std::string const& path, bool decodes) {
  request.file = std::make_shared<input_file>(path);
  request.skips_maps = true;
  started_image image{open_source(request)};
  image.header = image.reader->next_frame().value();
  if (decodes) image.pixels = read_all_rows(*image.reader, image.header);
  return image;
}

class frame_folder final : public source {
 public:
  frame_folder(std::string const& folder, open_request request) : request_{std::move(request)} {
    // The choice is made from the whole sequence.
    request_.options = with_all_frames(request_.options);
    request_.options.channels.clear();
    for (auto const& name : list_naturally(folder)) {
      auto const path = fs::path{folder} / name;
      if (is_frame(path, request_.options)) paths_.push_back(path);
    }
    if (paths_.empty()) throw file_error{folder, "the folder holds no images"};
  }

  std::optional<frame_header> next_frame() override {
    auto header = image_.reader ? image_.reader->next_frame() : std::nullopt;
    if (!header && (started_ < paths_.size() || ahead_.size() > 0)) {
      take_next_image();
      decode_ahead();
      header = image_.header;
    }
    if (header) header->time.reset();
    return header;
  }

  strip read_strip(byte_buffer& storage) override {
    return image_.pixels ? *std::exchange(image_.pixels, {}) : image_.reader->read_strip(storage);
  }

  [[nodiscard]] std::string description() const override {
    return fmt::format("folder of {} images", paths_.size());
  }

  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return std::ssize(paths_);
  }

 private:
  void take_next_image() {
    image_ = {};
    image_ = ahead_.size() > 0 ? ahead_.pop() : start_image(request_, paths_[started_++], false);
  }

  /// Gives the next files a thread each, if they are worth one, and fit, as the latest would.
  void decode_ahead() {
    constexpr std::size_t least_bytes = 128 << 10;
    constexpr std::size_t most_bytes_ahead = 256 << 20;
    auto const [width, height] = image_.header.size;
    auto const bytes = packed_bytes(image_.header.layout, width, 0, height);
    if (request_.threads == 1 || bytes < least_bytes) return;
    auto const count =
        static_cast<int>(std::min<std::size_t>(request_.threads, most_bytes_ahead / bytes));
    if (count == 0) return;
    auto alone = request_;
    alone.threads = request_.threads / count;
    ahead_.resize(count, count);
    while (std::ssize(ahead_) < count && started_ < paths_.size()) {
      ahead_.push([alone, &path = paths_[started_++]] { return start_image(alone, path, true); });
    }
  }

  open_request request_;
  std::vector<std::string> paths_;
  std::size_t started_ = 0;
  started_image image_;
  ordered_queue<started_image> ahead_{*request_.workers, {.caller_helps = false}};
};

}  // namespace

std::vector<std::string> list_naturally(std::string const& folder) {
  std::vector<std::string> names;
  std::error_code failure;
  for (fs::directory_iterator each{folder, failure}, end; each != end; each.increment(failure)) {
    std::string name = each->path().filename();
    if (!name.starts_with('.')) names.push_back(std::move(name));
  }
  if (failure) throw file_error{folder, failure.message()};
  std::sort(names.begin(), names.end(), naturally_before);
  return names;
}

std::unique_ptr<source> open_frame_folder(std::string const& folder, open_request const& request) {
  return std::make_unique<frame_folder>(folder, request);
}

}  // namespace pxcmp::io
