#pragma once

#include <string>
#include <string_view>

// NOLINTBEGIN(bugprone-macro-parentheses): it expands to a definition, not an expression.
/// Exports `function` as the one entry point of the module being compiled.
#define PXCMP_MODULE_ENTRY(function)                                     \
  extern "C" [[gnu::visibility("default")]] void* pxcmp_module_entry() { \
    return reinterpret_cast<void*>(&(function));                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace pxcmp {

/// The path of a file that is installed with the modules.
/// @throws error if it is missing.
[[nodiscard]] std::string find_module_file(std::string_view file);

/// Loads a module for the rest of the process and returns its entry point. Thread-safe.
/// @throws error if the module, or a library that it needs, is missing.
[[nodiscard]] void* load_module_entry(std::string_view name);

/// The same, for a module whose entry point has the type `Function`.
template <class Function>
[[nodiscard]] Function* load_module(std::string_view name) {
  return reinterpret_cast<Function*>(load_module_entry(name));
}

}  // namespace pxcmp
