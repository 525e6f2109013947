#include "write/deflate_queue.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include <doctest/doctest.h>
#include <zlib.h>

namespace pxcmp::write {
namespace {

using bytes = std::vector<unsigned char>;

bytes deflated(bytes const& raw, int threads) {
  bytes stream;
  auto const append = [&](std::span<std::byte const> part) {
    for (auto const each : part) stream.push_back(static_cast<unsigned char>(each));
  };
  deflate_queue queue{append, threads};
  constexpr std::size_t step = 100'003;
  for (std::size_t done = 0; done < raw.size(); done += step) {
    queue.add(std::as_bytes(std::span{raw}.subspan(done, std::min(step, raw.size() - done))));
  }
  queue.finish();
  return stream;
}

TEST_CASE("zlib restores the bytes, on any number of threads") {
  std::mt19937 random{1};
  constexpr std::size_t piece = 384 << 10;
  // Runs of one value and noise each take a path of their own in ISA-L.
  for (unsigned const values : {1, 4, 256}) {
    for (auto const size : {std::size_t{1}, piece, piece + 1, 2 * piece - 1, 9 * piece + 77}) {
      CAPTURE(values);
      CAPTURE(size);
      bytes raw(size);
      std::generate(raw.begin(), raw.end(), [&] { return random() % values; });
      for (int const threads : {1, 3}) {
        CAPTURE(threads);
        auto const stream = deflated(raw, threads);
        bytes restored(size);
        uLongf length = size;
        REQUIRE(uncompress(restored.data(), &length, stream.data(), stream.size()) == Z_OK);
        CHECK((length == size && restored == raw));
      }
    }
  }
}

}  // namespace
}  // namespace pxcmp::write
