#include "report/result_line.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

#include <nlohmann/json.hpp>

namespace pxcmp::report {
namespace {

using nlohmann::json;

void require(bool condition) {
  if (!condition) throw std::invalid_argument{"not a result"};
}

void read(json const& value, std::string& text) { text = value.get<std::string>(); }

void read(json const& value, bool& flag) { flag = value.get<bool>(); }

/// Every whole number in a result is a count or a place.
void read(json const& value, std::int64_t& number) {
  require(value.is_number_unsigned());
  number = value.get<std::int64_t>();
  require(number >= 0);
}

void read(json const& value, double& number) {
  using limits = std::numeric_limits<double>;
  number = value == "inf"    ? limits::infinity()
           : value == "-inf" ? -limits::infinity()
           : value == "nan"  ? limits::quiet_NaN()
                             : value.get<double>();
}

void read(json const& value, extent& size) {
  read(value.at(0), size.width);
  read(value.at(1), size.height);
}

void read(json const& value, rect& area) {
  read(value.at(0), area.x);
  read(value.at(1), area.y);
  read(value.at(2), area.width);
  read(value.at(3), area.height);
}

void read(json const& value, sample_change& change);
void read(json const& value, region& area);
void read(json const& value, tag_difference& tag);
void read(json const& value, skipped_change& change);

template <class Value>
void read(json const& list, std::vector<Value>& target) {
  require(list.is_array());
  for (auto const& value : list) read(value, target.emplace_back());
}

template <class Value>
void read(json const& value, std::optional<Value>& target) {
  read(value, target.emplace());
}

/// Leaves `target` alone if the field is null or absent.
template <class Value>
void read_field(json const& object, char const* name, Value& target) {
  if (auto const field = object.find(name); field != object.end() && !field->is_null()) {
    read(*field, target);
  }
}

void read(json const& value, sample_change& change) {
  read_field(value, "frame", change.frame);
  read_field(value, "time", change.time);
  read_field(value, "index", change.index);
  read_field(value, "x", change.x);
  read_field(value, "y", change.y);
  read_field(value, "channel", change.channel);
  read_field(value, "a", change.a);
  read_field(value, "b", change.b);
}

void read(json const& value, region& area) {
  read_field(value, "box", area.box);
  read_field(value, "changed", area.changed);
  read_field(value, "frame", area.frame);
}

void read(json const& value, tag_difference& tag) {
  read_field(value, "name", tag.name);
  read_field(value, "a", tag.a);
  read_field(value, "b", tag.b);
  read_field(value, "frame", tag.frame);
}

/// The value from 0 to `last` that has this name.
template <class Enum>
Enum named(json const& name, Enum last) {
  auto const& text = name.get_ref<std::string const&>();
  int number = 0;
  while (name_of(static_cast<Enum>(number)) != text) require(++number <= static_cast<int>(last));
  return static_cast<Enum>(number);
}

void read(json const& value, skipped_change& change) {
  read_field(value, "a", change.a);
  read_field(value, "b", change.b);
  change.status = named(value.at("status"), pair_status::error);
}

comparison comparison_from(json const& fields, pair_status status) {
  comparison result;
  result.status = status == pair_status::same     ? verdict::same
                  : status == pair_status::within ? verdict::within
                                                  : verdict::different;
  if (!result.passed()) result.reason = named(fields.at("reason"), difference_kind::channels);
  read_field(fields, "size_a", result.size_a);
  read_field(fields, "size_b", result.size_b);
  read_field(fields, "frames_a", result.frames_a);
  read_field(fields, "frames_b", result.frames_b);
  read_field(fields, "first", result.first);
  read_field(fields, "worst", result.worst);
  read_field(fields, "changed", result.changed);
  read_field(fields, "total", result.total);
  read_field(fields, "changed_frames", result.changed_frames);
  read_field(fields, "box", result.box);
  read_field(fields, "max_delta", result.max_delta);
  read_field(fields, "mae", result.mae);
  read_field(fields, "rmse", result.rmse);
  read_field(fields, "psnr", result.psnr);
  read_field(fields, "device", result.device);
  read_field(fields, "regions", result.regions);
  read_field(fields, "picture", result.picture);
  read_field(fields, "notes", result.notes);
  read_field(fields, "tags", result.tags);

  // What code that is given a comparison counts on.
  if (result.changed > 0) {
    require(result.total >= result.changed && result.max_delta && result.box);
    result.changed_frames = result.changed_frames.value_or(1);
  }
  require(result.reason != difference_kind::frames || result.frames_a || result.frames_b);
  return result;
}

pair_line pair_from(json const& fields, std::string_view line) {
  pair_line parsed{{.line = std::string{line}}};
  auto& result = parsed.pair.result;
  read_field(fields, "a", result.a);
  read_field(fields, "b", result.b);
  read_field(fields, "error", result.error);
  read_field(fields, "n", parsed.position);
  result.status = named(fields.at("status"), pair_status::error);
  if (result.status <= pair_status::different) {
    result.compared = comparison_from(fields, result.status);
  }
  return parsed;
}

stored_loop loop_from(json const& fields, std::string_view line) {
  stored_loop loop{.line = std::string{line}};
  auto& result = loop.result;
  result.status = named(fields.at("status"), outcome::error);
  read_field(fields, "converged_at", result.converged_at);
  read_field(fields, "steps", result.steps);
  read_field(fields, "time", result.time);
  read_field(fields, "period", result.period);
  read_field(fields, "changed", result.changed);
  read_field(fields, "max_delta", result.max_delta);
  read_field(fields, "tolerance", result.tolerance);
  read_field(fields, "perceptual", result.perceptual);
  read_field(fields, "still_moving", result.still_moving);
  read_field(fields, "output", result.output);
  read_field(fields, "device", result.device);
  read_field(fields, "error", result.error);
  read_field(fields, "source", loop.name);
  read_field(fields, "plot", loop.plot);
  read_field(fields, "trace", loop.trace);
  require(result.status != outcome::converged || (result.converged_at && result.steps));
  require(result.status != outcome::cycle || result.period);
  require(result.status != outcome::error || result.error);
  return loop;
}

result_line summary_from(json const& fields) {
  std::int64_t format = 0;
  read(fields.at("format"), format);
  if (format > batch_summary::format) return newer_format{format};

  batch_summary summary;
  read(fields.at("shard").at(0), summary.share.index);
  read(fields.at("shard").at(1), summary.share.count);
  std::int64_t pairs = 0;
  read(fields.at("pairs"), pairs);
  for (auto const status : pair_statuses) {
    std::int64_t count = 0;
    read_field(fields, name_of(status).data(), count);
    require(count <= pairs - summary.counts.total());
    summary.counts.add(status, count);
  }
  read_field(fields, "skipped", summary.skipped);
  read_field(fields, "skipped_changes", summary.skipped_changes);
  read_field(fields, "cwd", summary.cwd);
  read_field(fields, "list", summary.list);
  read_field(fields, "options", summary.options);
  require(format >= 1 && pairs == summary.counts.total());
  require(summary.share.index >= 1 && summary.share.index <= summary.share.count);
  return summary;
}

}  // namespace

result_line parse_line(std::string_view line) {
  try {
    auto const fields = json::parse(line);
    if (fields.contains("summary")) return summary_from(fields["summary"]);
    if (fields.contains("converged_at")) return loop_from(fields, line);
    if (fields.contains("a")) return pair_from(fields, line);
  } catch (json::exception const&) {
    return bad_line{};
  } catch (std::invalid_argument const&) {
    return bad_line{};
  }
  return bad_line{};
}

}  // namespace pxcmp::report
