#include "io/input_file.hpp"

#include <array>
#include <filesystem>

#include <doctest/doctest.h>

#include "pxcmp/error.hpp"
#include "support/scratch_folder.hpp"

namespace pxcmp::io {
namespace {

std::string text_at(input_file& file, std::uint64_t offset, std::size_t count) {
  std::string text(count, '?');
  text.resize(file.read(offset, std::as_writable_bytes(std::span{text})));
  return text;
}

TEST_CASE("a pipe can be read again, until it is told to forget") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  file_descriptor const reading{ends[0]};
  REQUIRE(write(file_descriptor{ends[1]}.get(), "0123456789", 10) == 10);
  input_file file{"/dev/fd/" + std::to_string(reading.get())};

  CHECK_FALSE(file.seekable());
  CHECK(text_at(file, 4, 3) == "456");
  CHECK(text_at(file, 0, 2) == "01");
  file.forget_before(8);
  CHECK(text_at(file, 8, 5) == "89");
  CHECK(file.size() == 10);
  CHECK_THROWS_AS(text_at(file, 0, 1), file_error);
}

TEST_CASE("what an open pipe holds so far can be read without waiting for more") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  file_descriptor const reading{ends[0]};
  file_descriptor const writing{ends[1]};
  REQUIRE(write(writing.get(), "0123", 4) == 4);
  input_file file{"/dev/fd/" + std::to_string(reading.get())};

  std::array<std::byte, 100> bytes{};
  CHECK(file.read_some(1, bytes) == 3);
  CHECK(file.holds(2, "23"));
  CHECK_FALSE(file.holds(1, "23"));
}

TEST_CASE("a file that shrinks while it is read is an error, not an early end") {
  test::scratch_folder const folder;
  input_file file{folder.write("a", "0123456789")};
  std::filesystem::resize_file(file.name(), 4);

  CHECK_THROWS_WITH(text_at(file, 0, 10),
                    (file.name() + ": file shrank while it was being read").c_str());
}

}  // namespace
}  // namespace pxcmp::io
