// Stored JSON results: merging them, and writing them up for CI and for people.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pxcmp/batch.hpp"
#include "pxcmp/convergence.hpp"
#include "pxcmp/interruption.hpp"

namespace pxcmp {

struct stored_pair {
  pair_result result;
  /// The line of JSON, with any fields that this release does not know.
  std::string line;
  /// The folder that its names start from. Empty if that is not known.
  std::string cwd;
};

struct stored_loop {
  convergence result;
  std::string line;
  /// What converged, or else the file that held the result.
  std::string name;
};

struct stored_results {
  /// The files that were read.
  std::vector<std::string> files;
  /// Batch by batch, each in the order that a single run would have given, and then lone pairs.
  std::vector<stored_pair> pairs;
  std::vector<stored_loop> loops;
  /// Of `pairs`, as one batch. `cwd` is empty unless all agree on it.
  batch_summary summary;
  /// "FILE: cause" for each file that is unreadable or cut short, and each shard that is missing,
  /// repeated or compared with other options. With any, the results are incomplete and must not
  /// pass.
  std::vector<std::string> problems;
};

/// Reads the output of `--json` from pairs, folders, batches and `converge`. A file may hold any
/// number of shards, with their lines mixed. "-" is standard input. 0 threads is one for each core.
[[nodiscard]] stored_results read_results(std::vector<std::string> const& files, int threads = 0);

[[nodiscard]] std::string text_of(stored_loop const& loop);

/// Gives `write` each line of JSON, as one batch. Incomplete results get no summary, so that they
/// cannot pass further on.
void write_json_lines(stored_results const& results, std::function<void(std::string)> const& write);

/// Writes JUnit XML with a test case for each result, and an error for each problem.
/// @throws file_error
void write_junit(stored_results const& results, std::string const& file);

/// Writes "index.html" and "pxcmp-files" in `folder`, in place of an earlier report: a site that
/// holds copies of the images that differ and loads nothing else, so it can be moved. An image that
/// can no longer be read gets a note there.
/// @throws file_error, also on a request to `stop`. Any earlier report then stays as it was.
void write_html(stored_results const& results, std::string const& folder, int threads = 0,
                interruption const* stop = nullptr);

}  // namespace pxcmp
