// A loop whose step is another program, with files between it and us.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "compare/engine.hpp"
#include "converge/driver.hpp"
#include "converge/state_file.hpp"
#include "core/file_extension.hpp"
#include "io/open_frames.hpp"
#include "os/child_process.hpp"
#include "pxcmp/converge.hpp"

namespace pxcmp {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t default_max_steps = 10'000;
constexpr std::string_view in_mark = "{in}";
constexpr std::string_view out_mark = "{out}";

/// A private folder that is removed with whatever a command left in it.
class temporary_folder {
 public:
  temporary_folder() {
    char const* const chosen = std::getenv("TMPDIR");
    // Absolute, since the command may change its own folder.
    auto const parent = fs::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
    path_ = parent / "pxcmp-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) throw file_error{parent.string(), system_cause()};
  }
  temporary_folder(temporary_folder const&) = delete;
  temporary_folder& operator=(temporary_folder const&) = delete;
  ~temporary_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string const& path() const { return path_; }

 private:
  std::string path_;
};

std::string substituted(std::string_view word, std::string const& in, std::string const& out) {
  std::string text;
  while (!word.empty()) {
    bool const is_in = word.starts_with(in_mark);
    bool const is_out = word.starts_with(out_mark);
    text += is_in ? in : is_out ? out : word.substr(0, 1);
    word.remove_prefix(is_in ? in_mark.size() : is_out ? out_mark.size() : 1);
  }
  return text;
}

std::shared_ptr<io::input_file> copy_in_memory(std::string const& path) {
  io::input_file file{path};
  std::vector<std::byte> bytes(file.size());
  file.read_exactly(0, bytes);
  return std::make_shared<io::input_file>(file.name(), std::move(bytes));
}

void copy_to(write::whole_file& target, io::input_file& file) {
  target.write(file.read_all().bytes());
  target.commit();
}

class command_states final : public state_source {
 public:
  command_states(std::string const& start, std::vector<std::string> command,
                 converge_options const& options, int threads)
      : state_source{options.reading.raw},
        command_{std::move(command)},
        options_{options},
        threads_{threads},
        latest_{copy_in_memory(start), options.reading, threads},
        extension_{latest_.fitting_extension()},
        start_format_{latest_.format} {}

  std::optional<frame> next(deadline const& until) override {
    if (++step_ == 0) {
      write_copy();
    } else if (run_command(until)) {
      read_output();
    } else {
      return std::nullopt;
    }
    return latest_.image;
  }

  void check_output(std::string const& name, frame const& first) const override {
    if (!can_copy_to(name)) state_source::check_output(name, first);
  }

  void save(write::whole_file& file, frame const& last) const override {
    bool const is_latest = last.pixels.owner == latest_.image.pixels.owner;
    if (!can_copy_to(file.name())) return state_source::save(file, last);
    copy_to(file, is_latest ? *latest_.file : *file_before_);
  }

 private:
  [[nodiscard]] std::string path_of(std::int64_t step) const {
    return fmt::format("{}/{}.{}", folder_.path(), step, extension_);
  }

  /// The command's own file holds its state exactly, even in a lossy format.
  [[nodiscard]] bool can_copy_to(std::string const& name) const {
    if (latest_.format != start_format_) return false;
    if (extension_of(name) == extension_) return true;
    // A writer's extensions, such as "jpg" and "jpeg", are spellings of one.
    return start_format_ != nullptr &&
           std::ranges::any_of(start_format_->writers, [&](io::format_writer const& writer) {
             return io::has_extension(name, writer.extensions) &&
                    io::has_extension(path_of(0), writer.extensions);
           });
  }

  /// Puts the latest state's bytes under its name. A command that edits its input then cannot reach
  /// the user's file, and no link is left to an older state that is about to be removed.
  void write_copy() const {
    unlink(path_of(step_).c_str());
    write::whole_file copy{path_of(step_)};
    copy_to(copy, *latest_.file);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw file_error{command_.front(), fmt::format("step {} {}", step_, cause)};
  }

  /// False if the deadline came first.
  bool run_command(deadline const& until) {
    auto words = command_;
    for (auto& word : words) word = substituted(word, path_of(step_ - 1), path_of(step_));
    child_process child{std::move(words), family_};
    if (step_ >= 2) unlink(path_of(step_ - 2).c_str());  // Free while the command runs.
    if (!child.wait(until)) return false;
    if (child.failure()) fail(*child.failure());
    return true;
  }

  void read_output() {
    auto const path = path_of(step_);
    std::error_code missing;
    if (!fs::is_regular_file(path, missing)) fail("wrote no {out}");
    try {
      // The next step may spoil its input and then fail, so bytes to be saved are kept in memory.
      auto file = can_copy_to(options_.output) ? copy_in_memory(path)
                                               : std::make_shared<io::input_file>(path);
      file_before_ = std::exchange(latest_, {std::move(file), options_.reading, threads_}).file;
    } catch (file_error const& failure) {
      // The temporary name would mean nothing to the user.
      fail(fmt::format("left an unreadable {{out}}: {}", failure.cause()));
    }
    if (fs::is_symlink(path, missing)) write_copy();
  }

  std::vector<std::string> command_;
  converge_options const& options_;
  int threads_;
  state_file latest_;
  std::shared_ptr<io::input_file> file_before_;
  /// From this, commands learn which format to write.
  std::string extension_;
  io::file_format const* start_format_;
  temporary_folder folder_;
  /// After the folder, so that nothing still writes there when it is removed.
  process_family family_{folder_.path()};
  std::int64_t step_ = -1;
};

}  // namespace

convergence converge_command(std::string const& start, std::vector<std::string> const& command,
                             converge_options const& options) {
  if (std::none_of(command.begin(), command.end(), [](std::string const& word) {
        return word.find(out_mark) != std::string::npos;
      })) {
    throw usage_error{"the command must name {out}, the file that each step writes"};
  }
  if (options.reading.skip != 0 || options.reading.frames) {
    throw usage_error{"--skip and --frames do not apply to a command, which is given whole files"};
  }
  io::refuse_unused(options.reading, {start});
  scan_engine engine{options.settings};
  command_states states{start, command, options, engine.threads()};
  return converge_frames(states, engine, {sequence_kind::step_loop, default_max_steps, {start}},
                         options);
}

}  // namespace pxcmp
