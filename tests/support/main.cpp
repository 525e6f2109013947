#define DOCTEST_CONFIG_IMPLEMENT
#include <cstdlib>
#include <iostream>
#include <string_view>

#include <doctest/doctest.h>

#include "support/test_device.hpp"

int main(int count, char** words) {
  if (pxcmp::test::on_gpu()) {
    if (auto const found = pxcmp::find_capabilities(); found.gpus.empty()) {
      char const* const required = std::getenv("PXCMP_REQUIRE_GPU");
      std::cerr << found.no_gpu_cause << '\n';
      return required != nullptr && std::string_view{required} == "1" ? EXIT_FAILURE
                                                                      : PXCMP_SKIP_STATUS;
    }
  }
  return doctest::Context{count, words}.run();
}
