#define FMT_HEADER_ONLY  // As in fmt_code.cpp.
#include "print/log.hpp"

#include <chrono>
#include <memory>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "print/console.hpp"

namespace pxcmp::app {

std::function<void(std::string_view)> start_log() {
  using clock = std::chrono::steady_clock;
  auto logger =
      std::make_shared<spdlog::logger>("pxcmp", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("%n: %v");
  return [logger, start = clock::now()](std::string_view line) {
    std::chrono::duration<double, std::milli> const elapsed = clock::now() - start;
    logger->info("[{:8.1f} ms] {}", elapsed.count(), printable(line));
  };
}

}  // namespace pxcmp::app
