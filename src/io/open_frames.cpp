#include "io/open_frames.hpp"

#include <utility>

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "core/module.hpp"
#include "io/frame_folder.hpp"
#include "io/open_source.hpp"

namespace pxcmp::io {
namespace {

enum class name_kind : std::uint8_t { file, folder, camera };

name_kind kind_of(std::string const& name) {
  constexpr unsigned video4linux_major = 81;
  struct stat status {};
  if (name == "-" || name.find('\0') != std::string::npos || stat(name.c_str(), &status) != 0) {
    return name_kind::file;
  }
  if (S_ISDIR(status.st_mode)) return name_kind::folder;
  bool const is_video = S_ISCHR(status.st_mode) && major(status.st_rdev) == video4linux_major;
  return is_video ? name_kind::camera : name_kind::file;
}

}  // namespace

bool is_camera(std::string const& name) { return kind_of(name) == name_kind::camera; }

std::shared_ptr<input_file> open_input(std::string const& name, input_file::waiter wait) {
  return kind_of(name) == name_kind::file
             ? std::make_shared<input_file>(name, std::move(wait))
             : std::make_shared<input_file>(name, std::vector<std::byte>{});
}

std::unique_ptr<source> open_frames(open_request const& request) {
  auto& file = *request.file;
  auto const kind = file.seekable() && file.size() == 0 ? kind_of(file.name()) : name_kind::file;
  if (kind == name_kind::folder) return open_frame_folder(request);
  if (kind == name_kind::camera) return load_module<reader_factory>("capture_reader")(request);
  return open_source(request);
}

}  // namespace pxcmp::io
