#include "sim/report/json/schema.hpp"

#include <re2/re2.h>

#include "sim/formats/platform/platform.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/keys/tables.hpp"
#include "sim/report/json/values.hpp"

namespace trainsim {
namespace {

bool takes(const Key& key, const std::string& word) {
  try {
    key.assign(word);
    return true;
  } catch (const BadValue&) {
    return false;
  }
}

/// The words that the row's help or a table names, and that its parser takes.
std::vector<std::string> choices_of(const Key& key) {
  if (takes(key, "any text at all")) return {};
  std::vector<std::string> words;
  static const RE2 quoted("`([a-z0-9][a-z0-9-]*[a-z][a-z0-9-]*)`");
  std::string word;
  for (re2::StringPiece help(key.help.data(), key.help.size()); RE2::FindAndConsume(&help, quoted, &word);)
    words.push_back(word);
  for (const auto& names : {names_in(topologies()), names_in(schedules()), names_in(effects()),
                            std::vector<std::string>{"true", "false"}})
    words.insert(words.end(), names.begin(), names.end());
  if (!key.usual.text.empty() && std::isalpha(key.usual.text.front()) != 0 &&
      key.usual.kind == Default::Kind::literal)
    words.emplace_back(key.usual.text);
  std::vector<std::string> choices;
  for (const std::string& each : words) {
    if (std::ranges::count(choices, each) == 0 && takes(key, each)) choices.push_back(each);
  }
  return choices;
}

/// Names are offered and not required, since any letter case is read and most keys also take other values.
void offer(Json& property, const std::vector<std::string>& names) {
  if (!names.empty()) property.update({{"examples", names}, {"x-choices", names}});
}

void add_keys(Json& map, const Keys& keys) {
  map["additionalProperties"] = false;
  map["properties"]["base"] = {{"description", "A name or a file that this map changes"}};
  for (const Key& key : keys) {
    Json& property = map["properties"][std::string(key.name)];
    if (property.contains("description") && key.name != "base") continue;
    std::string help(key.help);
    RE2::GlobalReplace(&help, R"(\[([^\]]*)\]\([^)]*\))", "\\1");
    property["description"] = help;
    if (!key.usual.text.empty() && !key.open) {
      if (key.usual.kind == Default::Kind::literal) {
        property["default"] = key.usual.text;
      } else {
        property["x-default"] = key.usual.kind == Default::Kind::required ? "required" : key.usual.text;
      }
    }
    if (key.open) add_keys(property, key.open());
    if (key.assign) offer(property, choices_of(key));
    if (key.assign && !key.takes_list) property["type"] = {"string", "number", "boolean", "null"};
  }
}

Json& property_at(Json& schema, std::string_view path) {
  Json* found = &schema;
  for (const std::string_view name : split(path, '.')) found = &(*found)["properties"][std::string(name)];
  return *found;
}

Json map_of(std::initializer_list<Keys> parts) {
  Json map;
  for (const Keys& keys : parts) add_keys(map, keys);
  return map;
}

void add_platform(Json& schema) {
  Reading unshown;
  // Some rows ask the platform for their defaults.
  Platform platform =
      read_platform(parse_yaml("{gpu: h100-sxm, nodes: 1}", Place::in({"schema"}).source), unshown, {});
  Blueprint blueprint;
  Degradation entry;
  for (const auto& [path, keys] : std::initializer_list<std::pair<const char*, Keys>>{
           {"platform", blueprint_keys(blueprint)},
           {"platform", node_keys(blueprint.node, platform.gpu)},
           {"platform.gpu", gpu_keys(platform.gpu)},
           {"platform.fabric", wiring_keys(blueprint)},
           {"platform.fabric", network_keys(platform.network)},
           {"platform.fabric", state_keys(platform.state)},
           {"platform.sites", sites_keys(blueprint.sites, true)},
           {"platform.sites", window_keys(platform.network)},
           {"platform", site_keys(platform, {})}})
    add_keys(property_at(schema, path), keys);
  Json& link = property_at(schema, "platform.fabric.degraded_links")["items"];
  add_keys(link, degraded_link_keys(entry));
  for (const Tier tier : {Tier::nic, Tier::spine, Tier::core, Tier::site})
    add_keys(link, degraded_place_keys(entry, tier));
  property_at(schema, "platform.fabric.degraded_switches")["items"] = map_of({degraded_switch_keys(entry)});
}

void add_paths(const Json& map, const std::string& prefix, std::vector<std::string>& paths) {
  if (!map.contains("properties")) return;
  for (const auto& [name, property] : map["properties"].items()) {
    if (name != "base") paths.push_back(prefix + name);
    add_paths(property, prefix + name + ".", paths);
  }
}

Json whole_schema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "A trainsim scenario"},
              {"type", "object"}};
  Scenario scenario;
  int format = 1;
  MeasuredWorkload workload;
  IncidentOptions incidents;
  std::string prefix;
  add_keys(schema, scenario_keys(scenario, format));
  add_platform(schema);
  for (const auto& [path, keys] : std::initializer_list<std::pair<const char*, Keys>>{
           {"model", transformer_keys(scenario.job.model)},
           {"model", measured_workload_keys(workload)},
           {"model", traced_workload_keys(prefix)},
           {"training", training_keys(scenario, false, false)},
           {"training.software", software_keys(scenario.job.training.software)},
           {"parallelism", parallelism_keys(scenario.job.layout, 1)},
           {"checkpoint", checkpoint_keys(scenario.checkpoint)},
           {"failures", failures_keys(scenario.failures)},
           {"failures", incident_list_keys(incidents)},
           {"recovery", recovery_keys(scenario.recovery)},
           {"recovery.spares", spares_keys(scenario.recovery.spares)},
           {"simulation", simulation_keys(scenario)}})
    add_keys(property_at(schema, path), keys);
  property_at(schema, "recovery.spares").erase("type");
  property_at(schema, "training.phases")["items"] = {{"$ref", "#"}};
  Json& of_a_cause = property_at(schema, "failures.causes")["additionalProperties"];
  for (const auto& effect : effects()) {
    Cause cause;
    add_keys(of_a_cause, cause_keys(cause));
    cause.effect = &effect;
    add_keys(of_a_cause, effect_keys(cause));
  }
  offer(property_at(schema, "parallelism"), {"auto"});
  for (const auto& [path, kind] : {std::pair{"platform.gpu", Presets::gpus},
                                   {"model", Presets::models},
                                   {"training.software", Presets::software},
                                   {"failures", Presets::failures},
                                   {"recovery", Presets::recovery}})
    offer(property_at(schema, path), preset_names(kind));
  return schema;
}

}  // namespace

std::string scenario_schema() { return to_text(whole_schema(), 2); }

std::vector<std::string> scenario_key_paths() {
  std::vector<std::string> paths;
  add_paths(whole_schema(), "", paths);
  return paths;
}

}  // namespace trainsim
