#include "write/input_guard.hpp"

#include <algorithm>
#include <filesystem>

#include <sys/stat.h>

#include "io/frame_folder.hpp"
#include "io/open_source.hpp"
#include "write/whole_file.hpp"

namespace pxcmp::write {
namespace {

bool is_one_file(struct stat const& a, struct stat const& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool is_frame_of(std::string const& folder, struct stat const& file) {
  return std::ranges::any_of(io::list_naturally(folder), [&](std::string const& name) {
    auto const path = folder + '/' + name;
    struct stat entry {};
    if (stat(path.c_str(), &entry) != 0 || !is_one_file(entry, file)) return false;
    io::input_file content{path};
    return io::has_image_extension(name) || io::is_still_image(content);
  });
}

}  // namespace

bool would_replace(std::string const& output, std::string const& input) {
  bool const is_standard_input = input == "-";
  struct stat written {};
  struct stat read {};
  if (stat(output.c_str(), &written) != 0) return !is_standard_input && is_same_file(output, input);
  if ((is_standard_input ? fstat(STDIN_FILENO, &read) : stat(input.c_str(), &read)) != 0) {
    return false;
  }
  if (S_ISDIR(read.st_mode)) return S_ISREG(written.st_mode) && is_frame_of(input, written);
  // A terminal or a socket is read and written at once, and loses nothing by it.
  return is_one_file(written, read) && !S_ISCHR(read.st_mode) && !S_ISSOCK(read.st_mode);
}

void spare_inputs(std::string const& output, std::span<std::string const> inputs) {
  for (auto const& input : inputs) {
    if (would_replace(output, input)) throw file_error{output, "would replace an input"};
    std::error_code missing;
    if (input != "-" && io::has_image_extension(output) &&
        std::filesystem::equivalent(folder_of(output), input, missing)) {
      throw file_error{output, "would be one of the frames in " + input};
    }
  }
}

}  // namespace pxcmp::write
