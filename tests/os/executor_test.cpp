#include "os/executor.hpp"

#include <array>
#include <latch>
#include <random>
#include <set>
#include <thread>

#include <doctest/doctest.h>

#include "os/ordered_queue.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {
namespace {

TEST_CASE("loops inside loops make each call once") {
  executor threads{3};
  std::vector<int> calls(400);
  threads.for_each(20, [&](auto i) { threads.for_each(20, [&](auto j) { ++calls[20 * i + j]; }); });
  CHECK(calls == std::vector(400, 1));
}

TEST_CASE("loop after loop uses the same threads, and a failure reaches the caller") {
  executor threads{3};
  std::mutex mutex;
  std::set<std::thread::id> seen;
  auto const body = [&](std::int64_t i) {
    std::scoped_lock const lock{mutex};
    seen.insert(std::this_thread::get_id());
    if (i == 7) throw error{"seven"};
  };
  for (int round = 0; round < 300; ++round) CHECK_THROWS_WITH(threads.for_each(9, body), "seven");
  CHECK(seen.size() <= 3);
}

TEST_CASE("tasks that block hold up no others") {
  executor threads{2};
  std::latch all_running{6};
  std::atomic<int> ended = 0;
  {
    executor::task const waiters{threads, [&] { all_running.arrive_and_wait(), ++ended; }, 5};
    all_running.arrive_and_wait();
  }
  CHECK(ended == 5);
}

TEST_CASE("results and failures keep their order, and a line its width, in any shape of queue") {
  std::mt19937 random{1};
  executor threads{4};
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    queue_shape const shape{
        .helpers = round % 5, .width = 1 + round % 3, .lines = 2, .caller_helps = round % 4 < 2};
    std::array<std::atomic<int>, 2> running{};
    std::atomic<bool> was_too_wide = false;
    ordered_queue<int> queue{threads, shape};
    for (int i = 0; i < 40; ++i) {
      auto const job = [&, i, pause = std::chrono::microseconds{random() % 100}] {
        if (++running[i % 2] > shape.width) was_too_wide = true;
        std::this_thread::sleep_for(pause);
        --running[i % 2];
        return i == 30 ? throw error{"thirty"} : i;
      };
      queue.push(job, i % 2);
    }
    for (int i = 0; i < 30; ++i) CHECK(queue.pop(i % 2) == i);
    CHECK_THROWS_WITH(queue.pop(0), "thirty");
    CHECK_FALSE(was_too_wide);
  }
}

TEST_CASE("a queue that ends early drops the jobs that have not started") {
  executor threads{1};
  int calls = 0;
  {
    ordered_queue<int> queue{threads, {}};
    for (int i = 0; i < 5; ++i) queue.push([&] { return ++calls; });
    CHECK(queue.pop() == 1);
  }
  CHECK(calls == 1);
}

TEST_CASE("a drained queue sends a result while a later job waits for that") {
  executor threads{2};
  std::latch first_was_sent{1};
  std::vector<int> sent;
  ordered_queue<int> queue{threads, {.helpers = 1, .width = 2}};
  queue.push_for_self([&] {
    queue.push([&] { return first_was_sent.wait(), 2; });
    return 1;
  });
  auto const send = [&](int result) {
    sent.push_back(result);
    if (result == 1) first_was_sent.count_down();
  };
  queue.drain(send, [] {});
  CHECK(sent == std::vector{1, 2});
}

}  // namespace
}  // namespace pxcmp
