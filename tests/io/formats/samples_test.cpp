// Promises that every reader makes, held against each file in data/formats.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <random>

#include <doctest/doctest.h>

#include "io/open_source.hpp"
#include "io/parts/isolated.hpp"

namespace pxcmp::io {
namespace {

using bytes = std::vector<std::byte>;

struct sample {
  std::string name;
  bytes content;
};

std::vector<sample> samples() {
  std::vector<sample> all;
  for (auto const& entry : std::filesystem::directory_iterator{"data/formats"}) {
    auto const name = entry.path().filename().string();
    auto const content = input_file{entry.path().string()}.read_all();
    all.push_back({name, {content.bytes().begin(), content.bytes().end()}});
  }
  REQUIRE(all.size() > 50);
  std::sort(all.begin(), all.end(), [](auto const& a, auto const& b) { return a.name < b.name; });
  return all;
}

/// Every sample of every frame.
bytes decode(std::string const& name, bytes content, int threads = 1) {
  auto const reader = open_source(
      {std::make_shared<input_file>(name, std::move(content)), {.max_pixels = 1 << 20}, threads});
  bytes decoded;
  while (auto const image = read_frame(*reader)) {
    auto const& layout = image->header.layout;
    auto const size = image->header.size;
    for (auto const& channel : layout.channels) {
      auto const plane = layout.planes[channel.plane];
      auto const rows = image->pixels.planes[channel.plane];
      for (std::int64_t y = 0; y < plane.rows(0, size.height); ++y) {
        for (std::int64_t x = 0; x < plane.row_bytes(size.width); x += plane.pixel_bytes) {
          auto const* const at = rows.data + y * rows.stride + x + channel.offset;
          decoded.insert(decoded.end(), at, at + size_of(channel.type));
        }
      }
    }
  }
  return decoded;
}

/// Nothing if the file is reported as damaged, in one line that names it.
std::optional<bytes> try_decode(std::string const& name, bytes content) {
  try {
    return decode(name, std::move(content));
  } catch (decoder_failure const& failure) {
    FAIL_CHECK(std::string{failure.what()});
    return std::nullopt;
  } catch (file_error const& failure) {
    std::string const message = failure.what();
    CHECK(message.starts_with(name + ": "));
    CHECK(message.find('\n') == std::string::npos);
    return std::nullopt;
  }
}

/// Text may end in white space or C's punctuation. A TGA's footer is optional, and so is the
/// checksum after deflated DICOM.
std::size_t spare_bytes(std::string const& name) {
  if (name.find("_text.") != std::string::npos) return 3;
  if (name.find("_source.") != std::string::npos) return 8;
  if (name.ends_with("_deflated.dcm")) return 9;
  return name.ends_with(".tga") ? 26 : 0;
}

TEST_CASE("a file cut at any length is an error") {
  for (auto const& file : samples()) {
    CAPTURE(file.name);
    auto const whole = decode(file.name, file.content);
    for (std::size_t length = 0; length < file.content.size(); ++length) {
      CAPTURE(length);
      auto const cut = try_decode(file.name, {file.content.data(), file.content.data() + length});
      bool const lost_nothing =
          length + spare_bytes(file.name) >= file.content.size() && cut == whole;
      if (!cut || lost_nothing) continue;
      FAIL_CHECK("the cut went unseen");
      break;
    }
  }
}

TEST_CASE("the pixels are the same on any number of threads") {
  for (auto const& file : samples()) {
    CAPTURE(file.name);
    CHECK((decode(file.name, file.content, 5) == decode(file.name, file.content, 1)));
  }
}

TEST_CASE("a file with random damage gives an error, or the same pixels every time") {
  auto const* const asked = std::getenv("PXCMP_DAMAGE_ROUNDS");
  int const rounds = asked != nullptr ? std::atoi(asked) : 12;
  for (auto const& file : samples()) {
    CAPTURE(file.name);
    std::mt19937 random{1};
    for (int round = 0; round < rounds; ++round) {
      CAPTURE(round);
      auto damaged = file.content;
      auto const reach =
          round % 2 == 0 ? damaged.size() : std::min<std::size_t>(damaged.size(), 300);
      damaged[random() % reach] = static_cast<std::byte>(random());
      // Pixels that a decoder left unwritten would show as a difference between two runs.
      CHECK((try_decode(file.name, damaged) == try_decode(file.name, damaged)));
    }
  }
}

TEST_CASE("a decoder in a child process announces its memory in the parent") {
  std::string const content = "P6 1000 1000 65535\n" + std::string(6'000'000, 'x');
  auto const stored = std::as_bytes(std::span{content});
  std::int64_t announced = 0;
  read_options const options{.reader = reader_choice::opencv,
                             .before_frame = [&](std::int64_t held) { announced = held; }};
  auto const reader = open_source(
      {std::make_shared<input_file>("a.ppm", bytes{stored.begin(), stored.end()}), options});
  CHECK(read_frame(*reader).value().header.size == extent{1000, 1000});
  CHECK(announced >= 6'000'000);
}

TEST_CASE("content that no reader knows is told apart from a damaged image") {
  auto const read = [](std::string_view text) {
    auto const content = std::as_bytes(std::span{text});
    return decode("file", {content.begin(), content.end()});
  };
  for (auto const* const text :
       {"", "notes\n", "BMW and other makes of car\n", "P1 is the first player\n"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(read(text), unknown_format);
  }
  try {
    read("P5 2 2 255\nabc");
    FAIL("a cut image was read");
  } catch (file_error const& failure) {
    CHECK(dynamic_cast<unknown_format const*>(&failure) == nullptr);
  }
}

TEST_CASE("image extensions are known in any case") {
  for (auto const* const name : {"a.png", "shots/B.TIFF", "c.d.Tga", ".jpg"}) {
    CHECK(has_image_extension(name));
  }
  for (auto const* const name : {"png", "a.txt", "a.png/b", "a.", "a.pn", "a.png apng"}) {
    CHECK_FALSE(has_image_extension(name));
  }
}

}  // namespace
}  // namespace pxcmp::io
