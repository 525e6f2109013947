#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace pxcmp::bench {

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The median time of `run(0)`, `run(1)` and so on, in microseconds, after two calls to warm up.
template <class Run>
double median_microseconds(int repeats, Run run) {
  std::vector<double> times;
  for (int i = 0; i < repeats + 2; ++i) {
    auto const start = std::chrono::steady_clock::now();
    run(i);
    std::chrono::duration<double, std::micro> const taken =
        std::chrono::steady_clock::now() - start;
    if (i >= 2) times.push_back(taken.count());
  }
  return median(times);
}

/// The mean time of `run()` over some `seconds`, in microseconds. Unlike a median, it includes what
/// a contender does only now and then.
template <class Run>
double mean_microseconds(double seconds, Run run) {
  auto const start = std::chrono::steady_clock::now();
  for (int calls = 1;; ++calls) {
    run();
    std::chrono::duration<double> const taken = std::chrono::steady_clock::now() - start;
    if (taken.count() >= seconds) return 1e6 * taken.count() / calls;
  }
}

/// A time counts only for the right answer.
inline void require(bool answer_is_right) {
  if (!answer_is_right) throw std::logic_error{"a contender gave a wrong answer"};
}

/// The exit status of a benchmark's `main`.
inline int run_benchmark(void (*run)()) {
  try {
    run();
  } catch (std::exception const& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
  return 0;
}

}  // namespace pxcmp::bench
