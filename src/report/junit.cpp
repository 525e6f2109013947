#include <filesystem>

#include <fmt/core.h>

#include "pxcmp/report.hpp"
#include "pxcmp/result_text.hpp"
#include "report/file_start.hpp"
#include "report/printable.hpp"
#include "write/input_guard.hpp"
#include "write/whole_file.hpp"

namespace pxcmp {
namespace {

/// The length of the UTF-8 character that starts `text`, or 0 if XML 1.0 cannot hold it.
std::size_t xml_character_bytes(std::string_view text) {
  auto const [code, bytes] = report::first_character(text);
  return code < ' ' || code == 0xfffe || code == 0xffff ? 0 : bytes;
}

/// For text and for attributes.
std::string escaped(std::string_view text) {
  constexpr std::string_view special = "<>&\"\t\n\r";
  std::string xml;
  while (!text.empty()) {
    auto const bytes = xml_character_bytes(text);
    if (special.find(text.front()) != std::string_view::npos) {
      xml += fmt::format("&#{};", static_cast<int>(text.front()));
    } else if (bytes == 0) {
      xml += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else {
      xml += text.substr(0, bytes);
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return xml;
}

class test_suite {
 public:
  void add_pass(std::string_view group, std::string_view name, std::string_view remark = {}) {
    open_case(group, name);
    cases_ += remark.empty()
                  ? "/>\n"
                  : fmt::format(">\n      <system-out>{}</system-out>\n    </testcase>\n",
                                escaped(remark));
  }

  void add_skipped(std::string_view name, std::string_view message) {
    ++skipped_;
    open_case("skipped", name);
    cases_ +=
        fmt::format(">\n      <skipped message=\"{}\"/>\n    </testcase>\n", escaped(message));
  }

  /// An error is trouble, and any other `type` a failure.
  void add_fault(std::string_view group, std::string_view name, std::string_view type,
                 std::string_view message) {
    bool const is_error = type == "error";
    ++(is_error ? errors_ : failures_);
    open_case(group, name);
    cases_ += fmt::format(">\n      <{0} type=\"{1}\" message=\"{2}\">{2}</{0}>\n    </testcase>\n",
                          is_error ? "error" : "failure", type, escaped(message));
  }

  void write(write::whole_file& file) const {
    file.write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="pxcmp" tests="{0}" failures="{1}" errors="{2}">
  <testsuite name="pxcmp" tests="{0}" failures="{1}" errors="{2}" skipped="{3}">
)",
                           tests_, failures_, errors_, skipped_));
    file.write(cases_);
    file.write("  </testsuite>\n</testsuites>\n");
  }

 private:
  void open_case(std::string_view group, std::string_view name) {
    ++tests_;
    cases_ += fmt::format(R"(    <testcase classname="pxcmp.{}" name="{}")", group, escaped(name));
  }

  std::string cases_;
  std::int64_t tests_ = 0;
  std::int64_t failures_ = 0;
  std::int64_t errors_ = 0;
  std::int64_t skipped_ = 0;
};

/// Only an earlier JUnit file may be replaced. In `--junit *.jsonl`, where the XML's name was
/// forgotten, the first file of results would otherwise be lost.
void check_replaceable(std::string const& file, stored_results const& results) {
  write::spare_inputs(file, results.files);
  auto const path = std::filesystem::path{"."} / file;  // "-" is a name here.
  std::error_code missing;
  bool const is_added_to =
      write::is_same_file(path, "/dev/stdout") || write::is_same_file(path, "/dev/stderr");
  if (is_added_to || !std::filesystem::is_regular_file(path, missing)) return;
  auto const start = report::start_of(path);
  if (!start.empty() && (start.front() == '{' || start.find("<testsuite") == std::string::npos)) {
    throw file_error{file, "is not JUnit XML, and would be replaced"};
  }
}

}  // namespace

void write_junit(stored_results const& results, std::string const& file) {
  check_replaceable(file, results);
  test_suite suite;
  for (auto const& problem : results.problems) {
    suite.add_fault("results", problem, "error", problem);
  }
  for (auto const& pair : results.pairs) {
    // CI services merge cases of one name, and one file may be in several pairs.
    auto const name = pair.result.a + ' ' + pair.result.b;
    if (passes(pair.result.status)) {
      suite.add_pass("pairs", name, is_noteworthy(pair.result) ? text_of(pair.result) : "");
    } else {
      suite.add_fault("pairs", name, name_of(pair.result.status), text_of(pair.result));
    }
  }
  for (auto const& change : results.summary.skipped_changes) {
    suite.add_skipped(change.a + ' ' + change.b, text_of(change));
  }
  for (auto const& loop : results.loops) {
    if (loop.result.status == outcome::converged) {
      suite.add_pass("converge", loop.name);
    } else {
      suite.add_fault("converge", loop.name, name_of(loop.result.status), text_of(loop));
    }
  }
  write::whole_file output{file};
  suite.write(output);
  output.commit();
}

}  // namespace pxcmp
