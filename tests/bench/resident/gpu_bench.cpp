// Times comparisons of images in device memory, until the host has the answer. Prints a line of
// tab-separated values for each case; resident.py adds torch.equal and makes the table.

#include <string_view>

#include <fmt/core.h>

#include "gpu/resources.hpp"
#include "gpu_peers.hpp"
#include "pxcmp/compare.hpp"
#include "stopwatch.hpp"

namespace pxcmp::bench {
namespace {

constexpr std::size_t gibibyte = std::size_t{1} << 30;

/// As many pairs as fit in two pools of 1 GiB, used in turn so that none is found in the L2 cache.
class pair_pool {
 public:
  void prepare(extent size, pixel_format format, std::string_view content) {
    size_ = size;
    format_ = format;
    fill_with_noise(a_.data(), gibibyte, format.sample, 1);
    fill_with_noise(b_.data(), gibibyte, format.sample, content == "all different" ? 2 : 1);
    if (content == "last pixel") {
      for (int i = 0; i < pairs(); ++i) {
        PXCMP_CUDA(cudaMemsetAsync, a_.data() + offset(i) + bytes() - 1, 0, 1);
        PXCMP_CUDA(cudaMemsetAsync, b_.data() + offset(i) + bytes() - 1, 1, 1);
      }
    }
    gpu::check(cudaDeviceSynchronize(), "preparing the images");
  }

  [[nodiscard]] std::size_t bytes() const { return size_.pixels() * format_.pixel_bytes(); }
  [[nodiscard]] image_view a(int turn) const { return view(a_, turn); }
  [[nodiscard]] image_view b(int turn) const { return view(b_, turn); }

  /// Copying one image moves as many bytes as reading two. This overwrites the second pool.
  [[nodiscard]] double copy_microseconds(int repeats) const {
    return median_microseconds(repeats, [&](int turn) {
      PXCMP_CUDA(cudaMemcpyAsync, b_.data() + offset(turn), a(turn).data, bytes(),
                 cudaMemcpyDeviceToDevice);
      PXCMP_CUDA(cudaStreamSynchronize, nullptr);
    });
  }

 private:
  [[nodiscard]] int pairs() const { return static_cast<int>(gibibyte / bytes()); }
  [[nodiscard]] std::size_t offset(int turn) const { return turn % pairs() * bytes(); }
  [[nodiscard]] image_view view(gpu::device_buffer<std::byte> const& pool, int turn) const {
    return {pool.data() + offset(turn), size_, format_, 0, memory_space::device};
  }

  gpu::device_buffer<std::byte> a_{gibibyte};
  gpu::device_buffer<std::byte> b_{gibibyte};
  extent size_;
  pixel_format format_;
};

void time_pairs(pair_pool const& pool, bool equal) {
  int const repeats = pool.bytes() > gibibyte / 4 ? 11 : 301;
  auto const ours = compare(pool.a(0), pool.b(0));
  auto const theirs = cub_statistics(pool.a(0), pool.b(0));
  require(theirs.changed == ours.changed && (equal || theirs.worst == ours.worst->index));

  auto const time_goal = [&](compare_goal goal) {
    compare_options const options{.goal = goal};
    return median_microseconds(repeats, [&](int turn) {
      require(compare(pool.a(turn), pool.b(turn), options).passed() == equal);
    });
  };
  double const first = time_goal(compare_goal::first_change);
  double const mismatch = median_microseconds(repeats, [&](int turn) {
    require((thrust_mismatch(pool.a(turn).data, pool.b(turn).data, pool.bytes()) == pool.bytes()) ==
            equal);
  });
  double const statistics = time_goal(compare_goal::statistics);
  double const reduce = median_microseconds(repeats, [&](int turn) {
    require((cub_statistics(pool.a(turn), pool.b(turn)).changed == 0) == equal);
  });
  fmt::print("{}\t{:.1f}\t{:.1f}\t{:.1f}\t{:.1f}\t{:.1f}\n", pool.bytes(), first, mismatch,
             statistics, reduce, pool.copy_microseconds(repeats));
}

void run() {
  fmt::print("format\tsize\tcontent\tbytes\tfirst\tthrust\tstatistics\tcub\tcopy\n");
  pair_pool pool;
  for (auto const& [name, format] :
       {std::pair{"RGBA8", rgba8}, {"RGB8", rgb8}, {"RGBA float", {sample_type::f32, 4}}}) {
    extent const largest{16384, static_cast<std::int64_t>(gibibyte) / 16384 / format.pixel_bytes()};
    for (auto const& [label, size] :
         {std::pair{"1080p", extent{1920, 1080}}, {"4K", {3840, 2160}}, {"1 GiB", largest}}) {
      for (std::string_view const content : {"equal", "last pixel", "all different"}) {
        pool.prepare(size, format, content);
        fmt::print("{}\t{}\t{}\t", name, label, content);
        time_pairs(pool, content == "equal");
      }
    }
  }
}

}  // namespace
}  // namespace pxcmp::bench

int main() { return pxcmp::bench::run_benchmark(pxcmp::bench::run); }
