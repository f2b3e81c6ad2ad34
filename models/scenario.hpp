#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "models/evidence/measurements.hpp"
#include "models/facility/platform.hpp"
#include "models/reliability/checkpoints.hpp"
#include "models/reliability/recovery.hpp"
#include "models/remarks.hpp"
#include "models/training/framework.hpp"
#include "models/training/job.hpp"
#include "models/training/step_graph.hpp"

namespace trainsim {

/// Exactly one of `duration`, `tokens` and `steps` is set.
struct RunLength {
  std::optional<Seconds> duration;
  std::optional<double> tokens;
  std::optional<double> steps;
  std::optional<std::chrono::sys_days> start;
  std::optional<Seconds> deadline;  ///< From the start.
};

/// What `search` may change. The user pins a value by giving it.
struct SearchFreedom {
  bool layout = false;  ///< `parallelism: auto`.
  bool micro_batch = true;
  bool recompute = true;
  PerEnum<Axis, bool> degree{{true, true, true, true}};
  bool virtual_stages = true;
  bool expert = true;
  bool sharding = true;
  std::optional<Framework> framework;  ///< That must be able to run it.
  double batch_slack = 0;              ///< The share by which the batch may move, to use more GPUs.
};

struct EvaluationPolicy {
  Interval every{forever};
  Seconds takes;
};

/// With phases, this is the one that does the most work.
struct Scenario {
  std::string name;
  std::shared_ptr<const Platform> platform;
  Job job;
  bool has_model = true;
  std::shared_ptr<const StepGraph> graph;  ///< Traces, in place of a model.
  bool has_batch = true;                   ///< Whether the tokens in a step are known.
  SearchFreedom freedom;
  int allotted_gpus = std::numeric_limits<int>::max();  ///< Where it shares the platform.
  std::optional<Seconds> step_time;
  RunLength length;
  EvaluationPolicy evaluation;
  bool has_phases = false;
  bool has_own_interval = false;  ///< Given in its phase.
  std::vector<Scenario> other_phases;
  int phase = 0;  ///< Its place among them.
  CheckpointPolicy checkpoint;
  Failures failures;
  Recovery recovery;
  std::vector<Recovery> other_recoveries;  ///< The same keys on each other base.
  std::uint64_t seed = 1;
  int trials = 1;
  bool fold = true;
  std::span<const MeasuredSeries> evidence;  ///< That its error is judged from.

  bool has_operations() const { return has_model || graph; }
  /// GPUs of each NVLink domain that stand by.
  int reserved_per_domain() const { return recovery.spares.per_domain * platform->fabric.gpus_per_node(); }
  int usable_gpus() const {
    return std::min(allotted_gpus, trainsim::usable_gpus(platform->fabric, reserved_per_domain()));
  }
  /// Runs of ranks that talk a lot.
  std::vector<int> tight_groups() const {
    const Layout& layout = job.layout;
    if (graph) return graph->tight_groups;
    return {layout.tensor, layout.tensor * layout.context, layout.expert * layout.expert_tensor};
  }
  /// The GPU of each rank.
  std::vector<int> place() const {
    const Layout& layout = job.layout;
    const Axis cut = layout.across_sites == AcrossSites::data ? Axis::data : Axis::pipeline;
    return place_ranks(platform->fabric, {layout.gpus(), layout.placement, seed, reserved_per_domain(),
                                          tight_groups(), layout.stride(cut), layout.degree(cut)});
  }
};

struct LoadedScenario {
  Scenario scenario;
  Reading reading;
};

}  // namespace trainsim
