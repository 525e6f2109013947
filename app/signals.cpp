#include "signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <initializer_list>

#include "pxcmp/drafts.hpp"

namespace pxcmp::app {
namespace {

std::atomic<int> caught = 0;
std::atomic<double> caught_at = 0;
interruption* to_request = nullptr;

void die_of(int number) {
  remove_drafts();  // It leaves every signal blocked.
  std::signal(number, SIG_DFL);
  std::raise(number);
  sigset_t raised;
  sigemptyset(&raised);
  sigaddset(&raised, number);
  pthread_sigmask(SIG_UNBLOCK, &raised, nullptr);
  // The first process of a container does not die of a signal.
  std::_Exit(128 + number);
}

void on_signal(int number) {
  // `timeout` sends its signal twice in a row, which must not cut the tidying short.
  constexpr double seconds_to_tidy = 2;
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);
  double const now = static_cast<double>(clock.tv_sec) + 1e-9 * static_cast<double>(clock.tv_nsec);
  if (caught == 0) {
    caught_at = now;
    caught = number;
    to_request->request();
  } else if (now - caught_at > seconds_to_tidy) {
    die_of(number);
  }
}

}  // namespace

void tidy_on_ending_signals() {
  // Schedulers also end a job with the last four.
  for (int const number :
       {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler == SIG_DFL) std::signal(number, die_of);
  }
}

interruption const& catch_ending_signals() {
  static interruption request;
  to_request = &request;
  // Ignoring it, which a parent can pass on, would hide every child's exit status.
  std::signal(SIGCHLD, SIG_DFL);
  for (int const number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
    action = {};
    action.sa_handler = on_signal;
    sigaction(number, &action, nullptr);
  }
  return request;
}

void obey_caught_signal() {
  if (caught != 0) die_of(caught);
}

}  // namespace pxcmp::app
