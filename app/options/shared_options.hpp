#pragma once

#include <optional>
#include <string>

#include "options/command_line.hpp"
#include "pxcmp/compare.hpp"
#include "pxcmp/picture.hpp"

namespace pxcmp::app {

/// The options that mean the same in every command that compares.
class shared_options {
 public:
  /// Adds them to `line`, which must not be parsed after this object is gone.
  explicit shared_options(command_line& line);

  /// Adds the options of commands that compare pairs.
  void add_pair_options(command_line& line);

  /// These read the mask and the environment, so call each once, after parsing.
  /// @throws error
  [[nodiscard]] compare_options comparing() const;
  [[nodiscard]] comparator_settings settings() const;
  /// As `comparing`, and stopping as early as --first and --quiet allow.
  [[nodiscard]] compare_options comparing_pairs() const;
  /// What --regions, -o and --style ask for.
  /// @throws usage_error
  [[nodiscard]] picture_options showing() const;

  [[nodiscard]] read_options const& reading() const { return reading_; }
  [[nodiscard]] bool tolerance_given() const { return tolerance_given_ || comparing_.perceptual; }
  [[nodiscard]] bool quiet() const { return quiet_; }
  [[nodiscard]] bool json() const { return json_; }

 private:
  compare_options comparing_;
  read_options reading_;
  picture_options showing_;
  std::optional<std::string> mask_file_;
  std::optional<device_choice> device_;
  int threads_ = 0;
  bool tolerance_given_ = false;
  bool first_ = false;
  bool verbose_ = false;
  bool quiet_ = false;
  bool json_ = false;
};

}  // namespace pxcmp::app
