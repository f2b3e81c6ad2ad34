#pragma once

#include <vector>

#include "models/reliability/checkpoints.hpp"
#include "models/reliability/failures.hpp"

namespace trainsim {

/// A job that would need longer can never finish.
inline constexpr Seconds longest_run = 100 * year;

/// The cluster's side of a run: what fails, and how it is repaired. It does not depend on what the job does.
struct FaultPlan {
  const Failures* failures = nullptr;
  Fleet fleet;
  std::vector<Cause> causes;  ///< From causes_for_job.
  Recovery recovery;
  std::uint64_t seed = 1;
};

/// The job's side, with every time that the detailed simulations found.
struct JobPlan {
  Seconds step;
  PerEnum<Store, SaveCycle> saves;
  Seconds restart;
  Seconds window = forever;
  double steps = std::numeric_limits<double>::infinity();
  std::vector<double> straggler_speed;  ///< For each cause: the job's speed while it lasts.

  /// Shrinking drops whole units: data-parallel replicas, or as many as share their experts.
  int units = 1;
  int fewest_units = 1;  ///< With fewer, the shards do not fit in memory.
  double nodes_per_unit = 1;
  double shrunk_to = 0.5;        ///< The share of the units in the one shrunk step that is simulated...
  double shrunk_step_ratio = 1;  ///< ...and its time, over the healthy one.
};

/// A corner of the line of steps against wall time.
struct Progress {
  Seconds time;
  double steps;
  int cause;  ///< Of the interruption that starts here; negative for none.
};

struct Replica {
  Seconds wall_time;
  RunBreakdown parts;
  double steps = 0;
  int faults = 0;
  int planned_stops = 0;
  int restarts = 0;
  int most_nodes_down = 0;
  PerEnum<Store, int> restores;
  int restores_from_nothing = 0;
  std::vector<int> by_cause;
  std::vector<Progress> progress;  ///< Kept for the first replica only.

  double goodput() const { return parts[RunPart::productive] / wall_time; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(wall_time, parts, steps, faults, planned_stops, restarts, most_nodes_down, restores,
            restores_from_nothing, by_cause, progress);
  }
};

}  // namespace trainsim
