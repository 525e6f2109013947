#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "io/source.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::io {

/// A decoder crashed or missed its deadline. That is a fault in it, whatever the file holds.
class decoder_failure : public file_error {
 public:
  using file_error::file_error;
  [[nodiscard]] error_kind kind() const override { return error_kind::decoder; }
};

/// Opens the file with the reader in `module`, which runs in another process, `decoder_host`. This
/// is for libraries that print to standard error, which threads cannot silence one by one, or that
/// abort on damaged input. A host serves one file after another.
///
/// The source throws what the reader throws, and `decoder_failure` if the host dies or keeps silent
/// for longer than `patience` plus a second for each MiB of the file and of the memory announced.
[[nodiscard]] std::unique_ptr<source> open_isolated(
    open_request const& request, std::string module, std::string description,
    std::chrono::seconds patience = std::chrono::seconds{30});

}  // namespace pxcmp::io
