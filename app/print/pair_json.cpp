#include "print/pair_json.hpp"

#include "print/json_line.hpp"

namespace pxcmp::app {
namespace {

json change_json(std::optional<sample_change> const& change) {
  json fields;
  if (!change) return fields;
  fields["frame"] = change->frame;
  fields["time"] = json_of(change->time);
  fields["index"] = change->index;
  fields["x"] = change->x;
  fields["y"] = change->y;
  fields["channel"] = change->channel;
  fields["a"] = json_of(change->a);
  fields["b"] = json_of(change->b);
  return fields;
}

json regions_json(std::vector<region> const& regions) {
  auto list = json::array();
  for (auto const& each : regions) {
    auto& fields = list.emplace_back();
    fields["box"] = json_of(each.box);
    fields["changed"] = each.changed;
    fields["frame"] = each.frame;
  }
  return list;
}

json tags_json(std::vector<tag_difference> const& tags) {
  auto list = json::array();
  for (auto const& each : tags) {
    auto& fields = list.emplace_back();
    fields["name"] = each.name;
    fields["a"] = each.a;
    fields["b"] = each.b;
    fields["frame"] = each.frame;
  }
  return list;
}

}  // namespace

std::string json_line_of(pair_result const& result, std::optional<std::int64_t> position) {
  comparison const nothing;
  auto const& figures = result.compared ? *result.compared : nothing;
  json fields;
  fields["a"] = result.a;
  fields["b"] = result.b;
  fields["status"] = name_of(result.status);
  fields["reason"] = figures.reason ? json(name_of(*figures.reason)) : json();
  fields["size_a"] = result.compared ? json_of(figures.size_a) : json();
  fields["size_b"] = result.compared ? json_of(figures.size_b) : json();
  fields["frames_a"] = json_of(figures.frames_a);
  fields["frames_b"] = json_of(figures.frames_b);
  fields["first"] = change_json(figures.first);
  fields["worst"] = change_json(figures.worst);
  fields["changed"] = json_of(figures.changed);
  fields["total"] = json_of(figures.total);
  fields["changed_frames"] = json_of(figures.changed_frames);
  fields["max_delta"] = json_of(figures.max_delta);
  fields["box"] = json_of(figures.box);
  fields["mae"] = json_of(figures.mae);
  fields["rmse"] = json_of(figures.rmse);
  fields["psnr"] = json_of(figures.psnr);
  fields["tags"] = tags_json(figures.tags);
  fields["regions"] = figures.regions ? regions_json(*figures.regions) : json();
  fields["picture"] = json_of(figures.picture);
  fields["device"] = result.compared ? json(figures.device) : json();
  fields["notes"] = figures.notes;
  fields["error"] = result.status == pair_status::error ? json(result.error) : json();
  if (position) fields["n"] = *position;
  return line_of(fields);
}

}  // namespace pxcmp::app
