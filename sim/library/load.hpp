#pragma once

#include "sim/engine/simulation.hpp"
#include "sim/formats/cluster/cluster.hpp"
#include "sim/formats/plan/plan_file.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/tree.hpp"
#include "sim/study/calibrate/calibrate.hpp"

namespace trainsim {

// Readers joined to the engine, which alone can load a stock SimGrid platform.

inline LoadedScenario load_scenario(const Tree& tree) {
  return read_scenario(tree, engine::load_stock_platform);
}

inline LoadedCluster load_cluster(const Tree& tree) {
  return read_cluster(tree, engine::load_stock_platform);
}

/// `file` must outlive it.
inline Plan load_plan(const PlanFile& file) {
  Plan plan = file.plan();
  plan.load = [&file](const SizedWork& sized) { return load_scenario(file.scenario_of(sized)); };
  return plan;
}

inline Platform load_platform(const Tree& tree, Reading& reading) {
  return read_platform(tree, reading, engine::load_stock_platform);
}

/// Adds the last run of a training log: the scenario, with the log's own settings. Warns of each that
/// differs.
void add_logged_run(Measurements& measurements, const Tree& scenario, const std::string& path);

}  // namespace trainsim
