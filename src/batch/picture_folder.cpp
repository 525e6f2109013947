#include "batch/picture_folder.hpp"

#include <algorithm>
#include <cctype>
#include <climits>
#include <filesystem>
#include <utility>

#include "batch/folder_walk.hpp"
#include "core/digest.hpp"

namespace pxcmp::batch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ending = ".diff.png";

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// Two folders' pictures mirror their tree. A list's names may lead anywhere, so those pictures get
/// the plain letters of B's name and a digest of both.
std::string name_for(job const& pair) {
  constexpr std::size_t most_letters = 100;
  if (!pair.relative_path.empty() && last_name(pair.b).size() + ending.size() <= NAME_MAX) {
    return pair.relative_path + std::string{ending};
  }
  std::string name;
  for (unsigned char const code : last_name(pair.b).substr(0, most_letters)) {
    bool const is_plain =
        std::isalnum(code) != 0 || (!name.empty() && (code == '.' || code == '-'));
    name += is_plain ? static_cast<char>(code) : '_';
  }
  return name.append(".").append(digest{}.add(pair.a).add(pair.b).text()).append(ending);
}

}  // namespace

picture_folder::picture_folder(picture_options showing) : showing_{std::move(showing)} {
  showing_.make_folders = true;
  // Any file in the folder might be an input of another pair.
  showing_.replace_only_pictures = true;
}

void picture_folder::create() const {
  std::error_code failure;
  if (!showing_.path.empty()) fs::create_directories(showing_.path, failure);
  if (failure) throw file_error{showing_.path, failure.message()};
}

picture_options picture_folder::options_for(job const& pair) const {
  auto options = showing_;
  if (options.path.empty()) return options;
  for (auto const& part : fs::path{name_for(pair)}) {
    options.path = joined(options.path, part.native());
    if (std::error_code missing; fs::is_symlink(options.path, missing)) {
      throw file_error{options.path, "is a link, and pictures are not written through one"};
    }
  }
  return options;
}

void picture_folder::remove_picture(job const& pair) const {
  auto const path = options_for(pair).path;
  std::error_code failure;
  if (!path.empty() && is_picture(path)) fs::remove(path, failure);
  if (failure) throw file_error{path, failure.message()};
}

bool picture_folder::holds(std::string const& file) const {
  // Another shard may be at work already.
  bool const is_draft = last_name(file).starts_with(".pxcmp-");
  if (showing_.path.empty() || (!is_draft && !file.ends_with(ending))) return false;
  std::error_code failure;
  auto const folder = joined(fs::canonical(showing_.path, failure).native(), "");
  return !failure && fs::weakly_canonical(file, failure).native().starts_with(folder) &&
         (is_draft || is_picture(file));
}

}  // namespace pxcmp::batch
