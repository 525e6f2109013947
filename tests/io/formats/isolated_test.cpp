#include "io/parts/isolated.hpp"

#include <new>

#include <doctest/doctest.h>

namespace pxcmp::io {
namespace {

using namespace std::chrono_literals;

frame read(std::string const& name, std::chrono::seconds patience = 60s) {
  auto const file = std::make_shared<input_file>(name, std::vector<std::byte>(1));
  auto const reader = open_isolated({file}, "faulty_reader", "", patience);
  auto image = read_frame(*reader).value();
  CHECK_FALSE(reader->next_frame());
  return image;
}

TEST_CASE("an isolated reader's rows and tags arrive whole") {
  auto const image = read("sound");
  CHECK(image.header.tags.colour.profile->starts_with("profile"));
  auto const [data, stride] = image.pixels.planes[0];
  for (int y = 0; y < 999; ++y) CHECK(std::to_integer<int>(data[y * stride + 999]) == y % 256);
}

TEST_CASE("a host serves one file after another, and is replaced after a crash") {
  auto const host = read("sound").header.origin.x;
  CHECK(read("sound").header.origin.x == host);
  CHECK_THROWS_AS(read("crash"), decoder_failure);
  CHECK(read("sound").header.origin.x != host);
}

TEST_CASE("a decoder that hangs is stopped") {
  CHECK_THROWS_WITH_AS(read("hang", 1s), "hang: its decoder did not finish in 1 s",
                       decoder_failure);
}

TEST_CASE("a lack of memory in a host is one in the caller") {
  CHECK_THROWS_AS(read("exhaust"), std::bad_alloc);
}

TEST_CASE("a refusal is no crash, whatever it says") {
  try {
    read("refuse");
    FAIL("it was read");
  } catch (file_error const& failure) {
    CHECK(dynamic_cast<decoder_failure const*>(&failure) == nullptr);
    CHECK(failure.cause() == "its decoder crashed");
  }
}

}  // namespace
}  // namespace pxcmp::io
