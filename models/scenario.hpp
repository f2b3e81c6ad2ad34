#pragma once

#include <chrono>

#include "models/deployment.hpp"
#include "models/evidence/measurements.hpp"
#include "models/reliability/checkpoints.hpp"
#include "models/reliability/recovery.hpp"
#include "models/workload/generation/cycle.hpp"

namespace trainsim {

/// Exactly one of `duration`, `tokens` and `steps` is set.
struct RunLength {
  std::optional<Seconds> duration;
  std::optional<double> tokens;
  std::optional<double> steps;
  std::optional<std::chrono::sys_days> start;
  std::optional<Seconds> deadline;  ///< From the start.
};

/// What a search may choose. The user pins a value by giving it.
struct OpenChoices {
  bool layout = false;  ///< `parallelism: auto`.
  bool micro_batch = true;
  bool recompute = true;
  PerEnum<Axis, bool> degree{{true, true, true, true}};
  bool virtual_stages = true;
  bool expert = true;
  bool sharding = true;
  bool gradient_precision = false;  ///< It is only the profile's, so a search takes the framework's default.
  bool context_method = false;      ///< Likewise.
  bool split = true;                ///< Between the GPUs that train and those that generate.
  OpenEngine engine{true, true};
};

struct EvaluationPolicy {
  Interval every{forever};
  Seconds takes;
  int samples = 0;  ///< If there are any, their forward passes come on top.
};

/// A part of a run in which the job stays the same.
struct Phase {
  Job job;
  OpenChoices open;
  bool has_batch = true;  ///< Whether the tokens in a step are known.
  std::optional<Seconds> step_time;
  RunLength length;
  EvaluationPolicy evaluation;
  CheckpointPolicy checkpoint;
  bool has_own_interval = false;  ///< Given in this phase, and not for the whole run.

  /// Its work stays the same if the batch moves.
  void settle(const LayoutChoice& choice) {
    if (length.steps)
      length.steps = std::ceil(*length.steps * job.training.global_batch / choice.global_batch);
    job.adopt(choice);
    open.layout = false;
  }
};

struct Scenario {
  std::string name;
  std::shared_ptr<const Platform> platform;
  int allotted_gpus = std::numeric_limits<int>::max();  ///< Where it shares the platform.
  std::vector<Phase> phases = std::vector<Phase>(1);
  std::size_t main_index = 0;  ///< Of the phase that does the most work.
  bool lists_phases = false;
  Failures failures;
  Recovery recovery;
  std::vector<CalibratedRun> calibration;
  std::uint64_t seed = 1;
  int trials = 1;
  bool fold = true;
  bool checks_shortcuts = true;  ///< Not in a study's first, rough tries.

  Phase& main() { return phases[main_index]; }
  const Phase& main() const { return phases[main_index]; }
  Deployment deploy(const Job& job) const {
    return {name, platform, job, allotted_gpus, recovery.spares.per_domain * platform->fabric.gpus_per_node(),
            seed, fold};
  }
  Deployment deploy() const { return deploy(main().job); }
  /// The key that gives `key` in one phase alone.
  std::string key_in_phase(std::size_t phase, const std::string& key) const {
    return lists_phases ? fmt::format("training.phases.{}.{}", phase, key) : key;
  }
};

/// A scenario, and what else a study of it takes.
struct LoadedScenario {
  Scenario scenario;
  Reading reading;
  std::vector<Recovery> other_recoveries{};    ///< The same keys on each other base.
  std::span<const MeasuredSeries> evidence{};  ///< That its error is judged from.
};

}  // namespace trainsim
