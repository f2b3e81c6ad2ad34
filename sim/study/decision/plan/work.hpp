#pragma once

#include "sim/study/decision/plan/design.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// How many of the platform's nodes are away for repair, on average.
double mean_nodes_down(const Scenario& scenario);

/// Runs the scenario as the sized's assignments leave it.
WorkFigures run_work(const Plan& plan, const SizedWork& sized, const StudyOptions& options);

/// Chooses its layouts, its batch and its spares first.
WorkFigures run_work_at_its_best(const Plan& plan, SizedWork sized, const StudyOptions& options);

/// The sized that gave a design's figures for one piece of its work.
SizedWork trial_of(const Plan& plan, const PlannedDesign& design, int work);

}  // namespace trainsim
