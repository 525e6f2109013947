#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace pxcmp::app {

/// The words after the program's name and the command's.
using arguments = std::vector<std::string>;

/// One command's options and help. It keeps CLI11, which is slow to compile, in a single file.
class command_line {
 public:
  /// `forms` are the usage lines without "pxcmp", and `footer` ends the help.
  command_line(std::vector<std::string> const& forms, std::string const& summary,
               std::string const& footer = {});
  ~command_line();

  /// Puts the options added from now on under a heading in the help.
  void group(std::string heading) { group_ = std::move(heading); }

  void flag(std::string const& names, std::string const& help, std::function<void()> set);
  void flag(std::string const& names, bool& target, std::string const& help) {
    flag(names, help, [&target] { target = true; });
  }

  /// `read` gets the value each time the option is given. A `usage_error` from it is reported with
  /// the option's name.
  void option(std::string const& names, std::string const& value_name, std::string const& help,
              std::function<void(std::string const&)> read);

  /// The same for an option that names a file, where a second must not silently replace the first.
  void single_option(std::string const& names, std::string const& value_name,
                     std::string const& help, std::function<void(std::string const&)> read);

  /// Reads the options and returns the operands, among them everything after "--".
  /// @throws usage_error; help_shown, once the help is printed
  [[nodiscard]] arguments parse(arguments const& words);

  /// The position of the first operand before any "--", or the number of words if there is none.
  [[nodiscard]] std::size_t find_first_operand(arguments const& words) const;

  struct help_shown {};

 private:
  std::unique_ptr<CLI::App> parser_;
  std::string usage_;
  std::string group_ = "Options";
};

}  // namespace pxcmp::app
