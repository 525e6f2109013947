#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pxcmp::test {

/// A new folder that is removed with its contents at the end of the test.
class scratch_folder {
 public:
  scratch_folder() : path_{std::filesystem::temp_directory_path() / "pxcmp-test-XXXXXX"} {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error{"cannot create " + path_};
  }
  scratch_folder(scratch_folder const&) = delete;
  scratch_folder& operator=(scratch_folder const&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string const& path() const { return path_; }
  [[nodiscard]] std::string file(std::string const& name) const { return path_ + '/' + name; }

  /// Writes a file and returns its path.
  [[nodiscard]] std::string write(std::string const& name, std::string_view bytes) const {
    std::ofstream{file(name), std::ios::binary} << bytes;
    return file(name);
  }

 private:
  std::string path_;
};

}  // namespace pxcmp::test
