#pragma once

#include <span>
#include <string>
#include <string_view>

#include "os/file_descriptor.hpp"

namespace pxcmp::report {

/// A report's place in a folder: "index.html", and "pxcmp-files" for all that it loads. It replaces
/// an earlier report once it is complete, and touches nothing else there.
class site_folder {
 public:
  /// Makes the folder if need be, and waits while another report is being written there.
  /// @throws file_error, here and below. Here also if an "index.html" is there and is not a report.
  explicit site_folder(std::string folder);
  site_folder(site_folder const&) = delete;
  site_folder& operator=(site_folder const&) = delete;
  /// Without a `commit`, leaves the earlier report as it was.
  ~site_folder();

  /// Where to write a file that the page loads.
  [[nodiscard]] std::string path_of(std::string_view name) const;
  [[nodiscard]] bool holds(std::string_view path) const { return path.starts_with(draft_ + '/'); }
  /// How the page names a file that it loads.
  [[nodiscard]] static std::string address_of(std::string_view name);

  void write(std::string_view name, std::string_view text) const;

  /// Adds the page's own files, and puts the report in place, unless that would replace one of
  /// `inputs`.
  void commit(std::span<std::string const> inputs) const;

 private:
  std::string folder_;
  std::string draft_;
  file_descriptor lock_;
};

}  // namespace pxcmp::report
