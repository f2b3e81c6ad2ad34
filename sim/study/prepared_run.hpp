#pragma once

#include <optional>

#include "sim/run/run_plan.hpp"
#include "sim/step/checkpoint_transfer.hpp"
#include "sim/step/step.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// A scenario after its detailed simulations: one step, each straggler, one save and one restore.
class PreparedRun {
 public:
  PreparedRun(Scenario given, const StudyOptions& options);
  PreparedRun(const PreparedRun&) = delete;
  PreparedRun& operator=(const PreparedRun&) = delete;

  /// The job with another interval on shared storage.
  JobPlan plan_with_interval(Seconds interval) const;
  /// Between the faults that lose work which only the given tier would have kept.
  Seconds mtbf_for(Store store) const;
  /// GPUs that are paid for: the platform's, and spares beyond it.
  int paid_gpus(const Spares& spares) const;
  /// Refuses a run that would take hours to simulate.
  void check_effort(int variants) const;

  Scenario scenario;  ///< With its layout chosen.
  std::optional<StepResult> step;
  std::optional<Bytes> checkpoint_size;
  FaultPlan faults;
  JobPlan plan;
  std::vector<std::string> warnings;

 private:
  void choose_layout(const StudyOptions& options);
  void simulate_steps(const StudyOptions& options);
  void plan_saves();
  void find_fewest_units();
  void check_memory();
  void spare_hopeless_replicas();
  void set_interval(SaveCycle& cycle, Seconds interval) const;
};

}  // namespace trainsim
