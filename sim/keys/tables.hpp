#pragma once

#include "models/cluster.hpp"
#include "models/fabric/blueprint.hpp"
#include "models/plan.hpp"
#include "models/scenario.hpp"
#include "sim/keys/key.hpp"
#include "sim/text/dates.hpp"

namespace trainsim {

// Every key of a scenario and of a blueprint, by the map that it is in.

Keys scenario_keys(Scenario& scenario);
/// `has_work` is whether tokens or steps are given, and `counts_tokens` whether tokens are.
Keys training_keys(Phase& phase, bool has_work, bool counts_tokens);
Keys reinforcement_keys(Reinforcement& work, EngineLayout& engines);
Keys data_keys(DataSet& data);
Keys software_keys(Software& software);
Keys parallelism_keys(Execution& execution, int usable_gpus);
Keys simulation_keys(Scenario& scenario);
Keys calibration_keys(CalibratedRun& run);

/// Whether the model needs `heads` and `ffn` depends on its layers, which `has_pattern` says are listed.
Keys transformer_keys(Model& model, bool has_pattern = false);
Keys vision_keys(VisionEncoder& net);
Keys diffusion_keys(Diffusion& work);
Keys graph_learning_keys(GraphLearning& work);
/// A way to write `model` for work that is no transformer.
struct WorkForm {
  std::string_view marks;            ///< The keys that tell it from the others, with blanks between.
  Keys (*open)(Workload& workload);  ///< Makes the workload one of its kind.
};
std::span<const WorkForm> work_forms();

Keys gpu_keys(Gpu& gpu);
Keys blueprint_keys(Blueprint& blueprint);
Keys node_keys(NodeDesign& node, const Gpu& gpu);
Keys network_keys(NetworkSettings& network, bool is_plain_ethernet = false);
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

/// What writes `calibration` into a scenario.
Change change_for(std::span<const CalibratedRun> runs);
/// What writes a layout into a scenario.
Changes changes_for(const LayoutChoice& choice);
/// The same, in place of `auto`, under which `run` would search again.
Changes changes_from_auto(const LayoutChoice& choice);

Spares parse_spares(std::string_view text);
/// A duration, or {median: …, p95: …}.
Delay parse_delay(std::string_view text);
/// The same; empty for `auto`.
std::optional<Delay> parse_restart(std::string_view text);
/// A duration, or steps.
Interval parse_interval(std::string_view text);

// Every key of a cluster file that a scenario lacks.

Keys cluster_keys(Cluster& cluster);
Keys cluster_simulation_keys(Cluster& cluster);
/// `has_racks` is whether an NVLink domain has several nodes.
Keys scheduler_keys(scheduling::Policy& policy, bool has_racks);
Keys queue_keys(scheduling::Queue& queue, std::string& parent);
Keys entry_keys(JobEntry& entry, std::string& queue, std::string& history);

// Every key of a plan file, by the map that it is in.

Keys plan_keys(Plan& plan);
Keys work_keys(Work& work);
Keys hold_keys(Hold& hold);
Keys candidate_keys(Offer& offer);

}  // namespace trainsim
