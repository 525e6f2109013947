#include "io/open_frames.hpp"

#include <utility>

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "core/module.hpp"
#include "io/frame_folder.hpp"
#include "io/open_source.hpp"

namespace pxcmp::io {

input_kind kind_of(std::string const& name) {
  constexpr unsigned video4linux_major = 81;
  struct stat status {};
  if (name == "-" || name.find('\0') != std::string::npos || stat(name.c_str(), &status) != 0) {
    return input_kind::file;
  }
  if (S_ISDIR(status.st_mode)) return input_kind::folder;
  bool const is_video = S_ISCHR(status.st_mode) && major(status.st_rdev) == video4linux_major;
  return is_video ? input_kind::camera : input_kind::file;
}

frame_input::frame_input(std::string given_name, open_request how, input_file::waiter wait)
    : name{std::move(given_name)}, kind{kind_of(name)}, request{std::move(how)} {
  if (kind == input_kind::file) request.file = std::make_shared<input_file>(name, std::move(wait));
}

std::unique_ptr<source> frame_input::open() const {
  if (kind == input_kind::folder) return open_frame_folder(name, request);
  if (kind == input_kind::camera)
    return load_module<capture_opener>("capture_reader")(name, request);
  return open_source(request);
}

}  // namespace pxcmp::io
