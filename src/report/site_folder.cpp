#include "report/site_folder.hpp"

#include <filesystem>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "io/input_file.hpp"
#include "pxcmp/error.hpp"
#include "report/page_files.hpp"
#include "write/whole_file.hpp"

namespace pxcmp::report {
namespace {

namespace fs = std::filesystem;

constexpr char const* index_name = "index.html";
constexpr char const* files_name = "pxcmp-files";

void check(std::string const& name, std::error_code const& failure) {
  if (failure) throw file_error{name, failure.message()};
}

bool is_report(std::string const& page) {
  constexpr std::size_t head_bytes = 512;
  std::string head(head_bytes, '\0');
  head.resize(io::input_file{page}.read(0, std::as_writable_bytes(std::span{head})));
  return head.find(R"(<meta name="generator" content="pxcmp">)") != std::string::npos;
}

void write_file(std::string const& name, std::string_view text) {
  write::whole_file file{name};
  file.write(text);
  file.commit();
}

}  // namespace

site_folder::site_folder(std::string folder)
    : folder_{std::move(folder)}, draft_{fmt::format("{}/.{}-{}", folder_, files_name, getpid())} {
  std::error_code failure;
  fs::create_directories(folder_, failure);
  check(folder_, failure);
  std::string const index = fs::path{folder_} / index_name;
  if (fs::exists(index, failure) && !(fs::is_regular_file(index, failure) && is_report(index))) {
    throw file_error{index, "is not a report of pxcmp, and would be replaced"};
  }
  fs::remove_all(draft_, failure);
  fs::create_directory(draft_, failure);
  check(folder_, failure);
}

site_folder::~site_folder() {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

std::string site_folder::path_of(std::string_view name) const {
  return fmt::format("{}/{}", draft_, name);
}

std::string site_folder::address_of(std::string_view name) {
  return fmt::format("{}/{}", files_name, name);
}

void site_folder::write(std::string_view name, std::string_view text) const {
  write_file(path_of(name), text);
}

void site_folder::commit() const {
  for (auto const& file : page_files()) write(file.name, file.text);
  auto const files = fs::path{folder_} / files_name;
  std::error_code failure;
  fs::remove_all(files, failure);
  if (!failure) fs::rename(draft_, files, failure);
  if (!failure) fs::rename(files / index_name, fs::path{folder_} / index_name, failure);
  check(files, failure);
}

}  // namespace pxcmp::report
