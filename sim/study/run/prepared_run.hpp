#pragma once

#include <optional>

#include "models/reliability/save_planning.hpp"
#include "sim/step/step.hpp"
#include "sim/study/run/outcome.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

struct PreparedPhase {
  Seconds step_time{};

  std::optional<StepResult> step{};
  std::optional<Seconds> simulated_time{};  ///< Of the step, even where a measured one replaces it.
  std::optional<Seconds> forward_pass{};    ///< Over one batch, if there are samples to evaluate.
  std::optional<Bytes> checkpoint_size{};
  CheckpointPolicy checkpoint{};  ///< With the copies that the recovery keeps.
};

/// A scenario after its detailed simulations: one step of each phase, and a step with each straggler and
/// without each part of the fabric.
class PreparedRun {
 public:
  /// `known` is the main phase's step, if it has been simulated already.
  PreparedRun(Scenario given, const StudyOptions& options, const StepResult* known = nullptr);
  /// The job of `like` on the same GPUs, with other faults, saves or recovery. Only what is new is simulated.
  PreparedRun(Scenario changed, const PreparedRun& like, const StudyOptions& options);
  PreparedRun(const PreparedRun&) = delete;
  PreparedRun& operator=(const PreparedRun&) = delete;

  const PhaseSetup& main_setup() const { return setup.phases[scenario.main_index]; }
  const PreparedPhase& main() const { return phases[scenario.main_index]; }
  SavePlanner save_planner(std::size_t phase) const;

  Scenario scenario_with(const Recovery& recovery) const;
  /// GPUs that are paid for: the platform's, and spare nodes beyond it.
  int paid_gpus(int spare_nodes) const;
  Site site(int spare_nodes) const;
  /// The main phase's step, and where placement or hashing is random, those of other draws.
  std::vector<Seconds> draw_steps(const StudyOptions& options) const;
  /// Refuses a run that would take hours to simulate.
  void check_effort(int variants) const;

  Scenario scenario;  ///< With its layouts chosen.
  std::vector<PreparedPhase> phases;
  FaultSetup faults;
  JobSetup setup;
  Remarks remarks;

 private:
  // prepared_run.cpp
  void set_up_faults(Fleet fleet);
  void set_up_units();
  void set_up_shrinking();
  void choose_trials();
  void set_up_phase(std::size_t index);
  void check_memory();
  void check_time_limit() const;
  void warn_of_loose_spares();
  double share_of_time_up() const;
  void spare_hopeless_trials();

  // detailed_steps.cpp
  /// Fewer units, each with the batch that it had.
  Deployment shrunk_to(int units) const;
  bool may_shrink() const;
  std::optional<StepOptions> state_during(const Cause& cause) const;
  void simulate_steps(const StudyOptions& options, const StepResult* known);
  void set_up_speeds();

  // straddling.cpp
  void warn_of_straddling();

  /// Of the main phase, against its healthy step.
  struct StateSpeed {
    StepOptions state;
    double speed = 1;
  };
  std::vector<StateSpeed> speeds_;
  std::optional<double> shrunk_step_ratio_;
};

/// Replicas leave together where they share experts or a shard group. A group of all of them is resharded.
int replicas_per_unit(const Layout& layout);

}  // namespace trainsim
