#pragma once

#include <vector>

#include "models/reliability/checkpoints.hpp"
#include "models/reliability/recovery.hpp"
#include "models/workload/generation/cycle.hpp"

namespace trainsim {

/// A job that would need longer can never finish.
inline constexpr Seconds longest_run = 100 * year;

/// The cluster's side of a run: what fails, and how it is repaired. It does not depend on what the job does.
struct FaultSetup {
  const Failures* failures = nullptr;
  Fleet fleet;
  std::vector<Cause> causes;  ///< From causes_for_job.
  Recovery recovery;
  SpareStock spares;
  std::uint64_t seed = 1;
  std::vector<Operator> operators{};  ///< Of each trial. Empty if all have the typical one.

  Operator operator_of(int trial) const { return operators.empty() ? Operator() : operators[trial]; }
};

/// It ends with its steps or with its window, whichever comes first.
struct PhaseSetup {
  Seconds step;
  PerEnum<Store, SaveCycle> saves;
  Evaluation evaluation;
  Seconds window = forever;
  double steps = std::numeric_limits<double>::infinity();
  SaveCycle slower_save{};  ///< On shared storage, with software that takes twice as long.

  /// With no pause and no fault.
  Seconds ideal_length() const { return std::min(window, step * steps); }
};

/// The last of a job's nodes, if they only generate responses. The job goes on without some of them.
struct Generators {
  int first_node = 0;
  int nodes = 0;
  int nodes_per_engine = 1;
  RlStages stages;
  bool overlap = false;

  /// Against the healthy job.
  double speed_without(int lost_nodes) const {
    RlStages slower = stages;
    slower[RlStage::generate] *= nodes / std::max(0.0, nodes - round_up(lost_nodes, nodes_per_engine));
    return slower[RlStage::generate] == forever ? 0 : cycle_of(stages, overlap) / cycle_of(slower, overlap);
  }
};

/// The job's side, with every time that the detailed simulations found.
struct JobSetup {
  std::vector<PhaseSetup> phases;
  Recovery recovery;                 ///< With its `restart` and `fix`.
  std::vector<double> speed_during;  ///< For each cause: the job's speed while it lasts.
  PerEnum<Practice, bool> varies;    ///< What the user did not give, and so differs between operators.

  /// A job shrinks or heals by whole units: data-parallel replicas, as many as share their experts, or
  /// replica groups.
  int units = 1;
  int fewest_units = 1;  ///< With fewer, the shards do not fit in memory.
  double nodes_per_unit = 1;
  double shrunk_to = 0.5;        ///< The share of the units in the one shrunk step that is simulated...
  double shrunk_step_ratio = 1;  ///< ...and its time, over the healthy one.
  Seconds load_from_peer;
  Generators generators;

  Seconds ideal_length() const {
    Seconds length;
    for (const PhaseSetup& phase : phases) length += phase.ideal_length();
    return length;
  }
  const PhaseSetup& longest_phase() const {
    return *std::ranges::max_element(phases, {}, &PhaseSetup::ideal_length);
  }
  bool is_window() const {
    return std::ranges::all_of(phases, [](const PhaseSetup& phase) { return phase.window != forever; });
  }
};

/// A corner of the line of steps against wall time.
struct Progress {
  Seconds time;
  double steps;
  int cause;  ///< Of the interruption that starts here; negative for none.
};

struct PhaseOutcome {
  Seconds wall_time;
  double steps = 0;
};

/// The most at any moment so far, had there been spares enough.
struct SparesWanted {
  int nodes_down = 0;
  int berths = 0;
};

struct Trial {
  Seconds wall_time;
  RunBreakdown parts;
  double steps = 0;
  int faults = 0;
  int faults_on_lemons = 0;
  int planned_stops = 0;
  int upkeeps = 0;  ///< These two are among the planned stops.
  int time_limits = 0;
  int stops = 0;  ///< For bugs and changes.
  int restarts = 0;
  int heals = 0;
  SparesWanted spares_wanted;
  PerEnum<Store, int> restores;
  int restores_from_nothing = 0;
  std::vector<int> by_cause;
  std::vector<PhaseOutcome> phases;
  std::vector<Progress> progress;  ///< Kept for the first trial only.

  double goodput() const { return parts[RunPart::productive] / wall_time; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(wall_time, parts, steps, faults, faults_on_lemons, planned_stops, upkeeps, time_limits, stops,
            restarts, heals, spares_wanted, restores, restores_from_nothing, by_cause, phases, progress);
  }
};

}  // namespace trainsim
