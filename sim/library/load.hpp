#pragma once

#include "sim/engine/simulation.hpp"
#include "sim/formats/cluster/cluster.hpp"
#include "sim/formats/plan/plan_file.hpp"
#include "sim/formats/scenario/scenario.hpp"
// Readers joined to the engine, which alone can load a stock SimGrid platform.

namespace trainsim {

inline LoadedScenario load_scenario(const Tree& tree) {
  LoadedScenario loaded;
  loaded.scenario = read_scenario(tree, loaded.reading, engine::load_stock_platform);
  return loaded;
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

}  // namespace trainsim
