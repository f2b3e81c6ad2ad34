#pragma once

#include "models/fabric/blueprint.hpp"
#include "models/scenario.hpp"
#include "sim/keys/key.hpp"
#include "sim/text/dates.hpp"
// Every key of a scenario and of a blueprint, by the map that it is in.

namespace trainsim {

Keys scenario_keys(Scenario& scenario, int& format);
/// `has_work` is whether tokens or steps are given, and `counts_tokens` whether tokens are.
Keys training_keys(Scenario& scenario, bool has_work, bool counts_tokens);
Keys software_keys(Software& software);
Keys parallelism_keys(Layout& layout, int usable_gpus);
Keys simulation_keys(Scenario& scenario);

/// Whether the model needs `heads` and `ffn` depends on its layers, which `has_pattern` says are listed.
Keys transformer_keys(Model& model, bool has_pattern = false);
Keys measured_workload_keys(MeasuredWorkload& workload);

Keys traced_workload_keys(std::string& prefix);
Keys gpu_keys(Gpu& gpu);
Keys blueprint_keys(Blueprint& blueprint);
Keys node_keys(NodeDesign& node, const Gpu& gpu);
Keys network_keys(NetworkSettings& network);
Keys wiring_keys(Blueprint& blueprint);
Keys sites_keys(Sites& sites, bool is_several);
Keys window_keys(NetworkSettings& network);
Keys state_keys(FabricState& state);

/// One entry of degraded_links or degraded_switches.
struct Degradation {
  Tier tier = Tier::nic;
  SwitchTier switch_tier = SwitchTier::leaf;
  int place = 0;
  int count = 1;
  double speed = 0;
};
/// The key that names where a tier's cables start.
std::string_view place_key(Tier tier);
Keys degraded_link_keys(Degradation& entry);
Keys degraded_place_keys(Degradation& entry, Tier tier);
Keys degraded_switch_keys(Degradation& entry);

/// Which of the keys that change the others' defaults are given.
struct Quoted {
  bool rent = false;
  bool nic = false;
};
Keys site_keys(Platform& platform, Quoted quoted);
Bandwidth usual_store_bandwidth(int nodes);

enum class Column { start, end, node, cause, duration };
template <>
inline constexpr auto names_of<Column> = spelled("start", "end", "node", "cause", "duration");

/// How to read an incident list, and what it covers.
struct IncidentOptions {
  PerEnum<Column, std::optional<std::string>> columns{};
  std::optional<DateOrder> date_order{};
  std::string file{};
  int nodes = 0;
  ListMode mode = ListMode::replay;
  std::optional<Seconds> span{};
};

Keys checkpoint_keys(CheckpointPolicy& policy);
Keys failures_keys(Failures& failures);
Keys cause_keys(Cause& cause);
/// Those that depend on the cause's effect.
Keys effect_keys(Cause& cause);
Keys incident_list_keys(IncidentOptions& options);
Keys recovery_keys(Recovery& recovery);
Keys spares_keys(Spares& spares);

Dispatcher parse_merged_dispatch(std::string_view text);
Spares parse_spares(std::string_view text);
/// A duration, or {median: …, p95: …}.
Delay parse_delay(std::string_view text);
/// The same; empty for `auto`.
std::optional<Delay> parse_restart(std::string_view text);
/// A duration, or steps.
Interval parse_interval(std::string_view text);

}  // namespace trainsim
