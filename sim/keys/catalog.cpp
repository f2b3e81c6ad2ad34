#include "sim/keys/catalog.hpp"

#include "sim/keys/tables.hpp"

namespace trainsim {

static void for_each_scenario_table(const TableVisitor& visit) {
  Scenario scenario;
  Phase& phase = scenario.main();
  visit("", scenario_keys(scenario));

  Platform platform;
  platform.fabric.gpus.resize(1);
  Blueprint blueprint;
  visit("platform", blueprint_keys(blueprint));
  visit("platform", node_keys(blueprint.node, platform.gpu));
  visit("platform.gpu", gpu_keys(platform.gpu));
  visit("platform.fabric", wiring_keys(blueprint));
  visit("platform.fabric", network_keys(platform.network));
  visit("platform.fabric", state_keys(platform.state));
  visit("platform.sites", sites_keys(blueprint.sites, true));
  visit("platform.sites", window_keys(platform.network));
  visit("platform", site_keys(platform, {}));
  Degradation entry;
  visit("platform.fabric.degraded_links.[]", degraded_link_keys(entry));
  for (const Tier tier : {Tier::nic, Tier::spine, Tier::core, Tier::site})
    visit("platform.fabric.degraded_links.[]", degraded_place_keys(entry, tier));
  visit("platform.fabric.degraded_switches.[]", degraded_switch_keys(entry));

  Model model;
  Workload workload;
  visit("model", transformer_keys(model));
  for (const WorkForm& form : work_forms()) visit("model", form.open(workload));
  visit("training", training_keys(phase, false, false));
  Reinforcement learning;
  visit("training.rl", reinforcement_keys(learning, phase.job.layout.engines));
  visit("training.software", software_keys(phase.job.training.software));
  visit("parallelism", parallelism_keys(phase.job, 1));
  visit("checkpoint", checkpoint_keys(phase.checkpoint));

  IncidentOptions incidents;
  visit("failures", failures_keys(scenario.failures));
  visit("failures", incident_list_keys(incidents));
  for (const Effect& effect : effects()) {
    Cause cause;
    visit("failures.causes.*", cause_keys(cause));
    cause.effect = &effect;
    visit("failures.causes.*", effect_keys(cause));
  }
  visit("recovery", recovery_keys(scenario.recovery));
  visit("recovery.spares", spares_keys(scenario.recovery.spares));
  visit("simulation", simulation_keys(scenario));
  CalibratedRun calibrated;
  visit("calibration.[]", calibration_keys(calibrated));
}

/// Visits these sections of a scenario, as they stand in the map at `place` of a larger file.
static void for_each_table_under(const std::string& place, std::string_view sections,
                                 const TableVisitor& visit) {
  for_each_scenario_table([&](std::string_view path, Keys keys) {
    if (path.empty()) {
      std::erase_if(keys, [&](const Key& key) { return !is_listed(key.name, sections); });
      visit(place, keys);
    } else if (is_listed(split(path, '.').front(), sections)) {
      visit(place + (place.empty() ? "" : ".") + std::string(path), keys);
    }
  });
}

static void for_each_plan_table(const TableVisitor& visit) {
  Plan plan;
  Work work;
  Hold hold;
  Offer offer;
  visit("", plan_keys(plan));
  visit("work.*", work_keys(work));
  visit("work.*", hold_keys(hold));
  visit("candidates.*", candidate_keys(offer));
  for_each_table_under("", "failures recovery", visit);
  for_each_table_under("work.*", "model training parallelism checkpoint failures recovery simulation", visit);
  for_each_scenario_table([&](std::string_view path, const Keys& keys) {
    constexpr std::string_view platform = "platform";
    if (path.starts_with(platform)) visit("candidates.*" + std::string(path.substr(platform.size())), keys);
  });
}

static void for_each_cluster_table(const TableVisitor& visit) {
  Cluster cluster;
  scheduling::Queue queue;
  JobEntry entry;
  std::string name;
  visit("", cluster_keys(cluster));
  visit("scheduler", scheduler_keys(cluster.policy, false));
  visit("queues.*", queue_keys(queue, name));
  visit("jobs.*", entry_keys(entry, name, name));
  visit("simulation", cluster_simulation_keys(cluster));
  for_each_table_under("", "platform failures recovery", visit);
  for_each_table_under("jobs.*", "model training parallelism checkpoint recovery", visit);
}

void for_each_table(FileKind kind, const TableVisitor& visit) {
  constexpr PerEnum<FileKind, void (*)(const TableVisitor&)> walks{
      {for_each_scenario_table, for_each_plan_table, for_each_cluster_table}};
  walks[kind](visit);
}

FactsByPath keys_of(FileKind kind) {
  FactsByPath found;
  const TableVisitor add = [&](std::string_view map, const Keys& keys) {
    for (const Key& key : keys) {
      const std::string path = fmt::format("{}{}{}", map, map.empty() ? "" : ".", key.name);
      found.try_emplace(path, key);
      if (key.open) add(path, key.open());
    }
  };
  for_each_table(kind, add);
  return found;
}

const FactsByPath& key_facts() {
  static const FactsByPath facts = keys_of(FileKind::scenario);
  return facts;
}

static std::string_view map_of(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return path.substr(0, dot == std::string_view::npos ? 0 : dot);
}

bool is_hidden_by(Pin pin, std::string_view path) {
  for (; !path.empty(); path = map_of(path)) {
    const auto row = key_facts().find(path);
    if (row != key_facts().end() && row->second.shapes)
      return std::ranges::count(*row->second.shapes, pin) > 0;
  }
  return false;
}

std::optional<IdleKey> find_idleness(std::string_view path, const Deployment& deployment, bool has_layout) {
  if (path.empty()) return std::nullopt;
  if (const auto outer = find_idleness(map_of(path), deployment, has_layout)) return outer;
  const auto row = key_facts().find(path);
  if (row == key_facts().end()) return std::nullopt;
  for (const Idleness& idleness : row->second.idle) {
    if ((has_layout || !idleness.depends_on_layout) && idleness.holds(deployment))
      return IdleKey{row->first, idleness.why};
  }
  return std::nullopt;
}

}  // namespace trainsim
