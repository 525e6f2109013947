#include "core/module.hpp"

#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include "core/byte_buffer.hpp"
#include "pxcmp/error.hpp"

/// Defined by the CMake package, in the projects that link it.
extern "C" [[gnu::weak]] char const* pxcmp_module_folder();
/// See cmake/build_id.cmake.
extern "C" char const pxcmp_build_id[];

namespace pxcmp {
namespace {

namespace fs = std::filesystem;

/// The folder of the program or shared library that this code was linked into.
fs::path own_folder() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  // The loader records no name for the program itself.
  bool const is_program = object == nullptr || *object->l_name == '\0';
  std::error_code unreadable;
  return fs::canonical(is_program ? "/proc/self/exe" : object->l_name, unreadable).parent_path();
}

/// The process ends if the heap runs out while the loader binds symbols or runs a library's
/// constructors, but a library that does not fit is only reported. So the heap is made to grow
/// first.
void make_room_for_loader() {
  // OpenCV's codecs take 6 MB. A larger piece would be mapped, and not stay in the heap.
  constexpr std::size_t piece_bytes = 1 << 20;
  std::array<byte_buffer, 10> freed_at_once;
  for (auto& piece : freed_at_once) piece.reset(piece_bytes);
}

/// See module_stamp.cpp. Calling into any other module would run code of the wrong type.
void check_stamp(void* module, std::string_view name, std::string const& path) {
  auto const stamp = [module](char const* symbol) -> std::string_view {
    auto* const read = reinterpret_cast<char const* (*)()>(dlsym(module, symbol));
    return read != nullptr ? read() : "";
  };
  if (stamp("pxcmp_module_build") != pxcmp_build_id) {
    throw error{path + ": is not a module of this build of pxcmp; install pxcmp again"};
  }
  if (auto const kind = stamp("pxcmp_module_kind"); kind != name) {
    throw error{fmt::format("{}: holds the module {}; install pxcmp again", path, kind)};
  }
}

}  // namespace

std::string find_module_file(std::string_view file) {
  static fs::path const here = own_folder();
  fs::path const configured = pxcmp_module_folder != nullptr ? pxcmp_module_folder() : "";
  for (auto const& folder :
       {here / PXCMP_MODULE_SUBDIR, here.parent_path() / PXCMP_MODULE_SUBDIR, here, configured}) {
    std::error_code unreadable;
    if (folder.is_absolute() && fs::exists(folder / file, unreadable)) return folder / file;
  }
  throw error{fmt::format("the module {} is missing from {}", file,
                          (here.parent_path() / PXCMP_MODULE_SUBDIR).string())};
}

void* load_module_entry(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, void*, std::less<>> entries;
  std::scoped_lock const lock{mutex};
  if (auto const known = entries.find(name); known != entries.end()) return known->second;

  make_room_for_loader();
  auto const path = find_module_file(fmt::format("{}.so", name));
  // Never closed: exceptions and objects that a module made may outlive any owner.
  void* const module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (module == nullptr) throw error{fmt::format("cannot load the {} module: {}", name, dlerror())};
  check_stamp(module, name, path);
  void* const symbol = dlsym(module, "pxcmp_module_entry");
  return entries.emplace(name, reinterpret_cast<void* (*)()>(symbol)()).first->second;
}

}  // namespace pxcmp
