#pragma once

#include "sim/study/decision/plan/planned_design.hpp"

// One piece of a plan's work, on one platform.

namespace trainsim {

/// How far the batch of work on the whole cluster may move.
inline constexpr double batch_slack = 0.25;

struct WorkRun {
  PlannedWork work;
  Piece piece;
};

struct WorkRequest {
  SizedWork sized;
  int held_gpus = 0;
  int first_offer = 0;  ///< Of its candidate. A vendor's step was measured on that one.
  bool checks_shortcuts = false;
  Experience experience{};
};

/// Chooses its layouts, its batch and its spares, and runs it. Throws if it cannot run.
WorkRun run_at_its_best(const Plan& plan, const WorkRequest& request, const StudyOptions& options);

LoadedScenario load_work(const Plan& plan, const SizedWork& sized, const WorkChoices& choices);
WorkRun run_work(const Plan& plan, const SizedWork& sized, const WorkChoices& choices, bool checks_shortcuts,
                 const StudyOptions& options);

/// How many of the platform's nodes are away for repair, on average.
double mean_nodes_down(const Scenario& scenario);
/// From a rule of thumb, for one copy.
Seconds usual_gpu_time(const Scenario& scenario);
inline constexpr double usual_share_of_peak = 0.3;
/// Samples, for work that has no tokens.
double tokens_of(const Phase& phase);

}  // namespace trainsim
