#pragma once

#include <optional>

#include "sim/step/checkpoint_transfer.hpp"
#include "sim/step/step.hpp"
#include "sim/study/run/outcome.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

struct PreparedPhase {
  Scenario scenario;  ///< With its layout chosen.
  std::optional<StepResult> step{};
  std::optional<Seconds> simulated_time{};  ///< Of the step, even where a measured one replaces it.
  std::optional<Bytes> checkpoint_size{};

  Seconds step_time() const { return step ? step->time : *scenario.step_time; }
};

/// A scenario after its detailed simulations: one step, save and restore of each phase, and a step with each
/// straggler and without each part of the fabric.
class PreparedRun {
 public:
  /// `known` is the main phase's step, if it has been simulated already.
  PreparedRun(Scenario given, const StudyOptions& options, const StepResult* known = nullptr);
  PreparedRun(const PreparedRun&) = delete;
  PreparedRun& operator=(const PreparedRun&) = delete;

  const PhasePlan& main_plan() const { return plan.phases[main_]; }
  SavePlanner save_planner(std::size_t phase) const;
  /// With what is left to `auto` filled in for this job.
  Recovery resolved(Recovery recovery) const;
  SpareStock stock_of(const Spares& spares) const;
  /// GPUs that are paid for: the platform's, and spare nodes beyond it.
  int paid_gpus(int spare_nodes) const;
  Site site(int spare_nodes) const;
  /// Refuses a run that would take hours to simulate.
  void check_effort(int variants) const;

 private:
  std::size_t main_;

 public:
  std::vector<PreparedPhase> phases;
  /// These two are the main phase's.
  Scenario& scenario;
  const std::optional<StepResult>& step;
  FaultPlan faults;
  JobPlan plan;
  Remarks remarks;

 private:
  void plan_faults();
  void plan_units();
  void simulate_steps(const StudyOptions& options, const StepResult* known);
  void plan_phase(std::size_t index);
  void check_memory();
  void check_time_limit() const;
  void warn_of_loose_spares();
  double share_of_time_up() const;
  void spare_hopeless_replicas();
};

}  // namespace trainsim
