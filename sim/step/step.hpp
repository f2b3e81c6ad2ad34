#pragma once

#include "models/deployment.hpp"
#include "models/evidence/known_error.hpp"
#include "models/reliability/failures.hpp"
#include "models/training/step_graph.hpp"
#include "sim/step/step_result.hpp"

namespace trainsim {

/// One slow part, on a rank in the middle of the pipeline.
struct Straggler {
  Component component = Component::gpu;
  double slowdown = 0;
  bool operator==(const Straggler&) const = default;
};

/// Only in reinforcement learning is the whole step more than one update.
enum class Extent { whole, update, forward_pass };

struct StepOptions {
  Straggler straggler{};
  std::optional<FabricPart> lacking{};  ///< Near the typical GPU.
  bool keep_timeline = false;
  std::optional<Tier> free_from{};             ///< As in Network::Options.
  std::vector<int> gpus{};                     ///< Of each rank, where a scheduler has placed them.
  std::map<int, double> left_by_neighbours{};  ///< As in FabricState.
  int most_gpus_routed = 1 << 17;              ///< A larger job is routed in a Sample.
  std::optional<Allowance> allowance{};
  Extent extent = Extent::whole;
  bool operator==(const StepOptions&) const = default;
};

/// Simulates one training step. It starts SimGrid, so it must run in a worker of its own.
StepResult simulate_step(const Deployment& deployment, const StepOptions& options = {});

/// Each stage's operations, as the Recorder has them. It too must run in a worker of its own.
std::vector<std::vector<GraphNode>> record_stages(const Deployment& deployment);

/// A wait for congested links also stalls other stages. So where a tier between switches seems to matter, its
/// cost is found by simulating the step without it.
void measure_tier_costs(const Deployment& deployment, StepResult& step, int jobs);

Regime regime_of(const StepResult& step);

/// Throws if there would be too many operations.
RecordedStep record_step(const Deployment& deployment);

/// Plays a scenario's traces on its fabric. A rank runs one node on its GPU and one on its host at a time,
/// and a group one collective.
StepResult replay_graph(const Deployment& deployment, const StepOptions& options,
                        const std::vector<int>& gpus, FabricState state);

/// Plays cycles of reinforcement learning until they repeat, and returns the mean one.
StepResult simulate_cycle(const Deployment& deployment, const StepOptions& options,
                          const std::vector<int>& gpus, FabricState state);

}  // namespace trainsim
