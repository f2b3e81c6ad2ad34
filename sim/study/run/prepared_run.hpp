#pragma once

#include <optional>

#include "sim/step/checkpoint_transfer.hpp"
#include "sim/step/step.hpp"
#include "sim/study/run/outcome.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// A scenario after its detailed simulations: one step, each straggler, one save and one restore.
class PreparedRun {
 public:
  PreparedRun(Scenario given, const StudyOptions& options);
  PreparedRun(const PreparedRun&) = delete;
  PreparedRun& operator=(const PreparedRun&) = delete;

  SavePlanner save_planner() const {
    return {scenario.checkpoint, scenario.recovery, faults.causes, plan.step};
  }
  Site site(const Spares& spares) const;
  /// GPUs that are paid for: the platform's, and spares beyond it.
  int paid_gpus(const Spares& spares) const;
  /// Refuses a run that would take hours to simulate.
  void check_effort(int variants) const;

  Scenario scenario;  ///< With its layout chosen.
  std::optional<StepResult> step;
  std::optional<Bytes> checkpoint_size;
  FaultPlan faults;
  JobPlan plan;
  Remarks remarks;

 private:
  void simulate_steps(const StudyOptions& options);
  void plan_saves();
  void find_fewest_units();
  void check_memory();
  void spare_hopeless_replicas();
};

}  // namespace trainsim
