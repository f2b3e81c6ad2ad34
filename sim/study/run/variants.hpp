#pragma once

#include "sim/study/run/prepared_run.hpp"
// What a change to a job would do, judged against the replicas of the job as it is.

namespace trainsim {

using Replicas = std::vector<Replica>;

/// The first `count` replicas. One that makes almost no progress is ended once its pace is plain to see,
/// where `run` would refuse it.
Replicas simulate_patiently(const PreparedRun& run, JobPlan plan, int count, int jobs);

/// How many replicas meet about this many faults, and enough operators.
int replicas_for_faults(const PreparedRun& run, double faults);

/// The variant's time for each second of productive work, from `count` replicas. They meet the operators and
/// the luck of the first `count` of `base`, and are corrected by how those differ from all of `base`. Empty
/// if it gets nowhere.
std::optional<RunBreakdown> time_for_work(const PreparedRun& variant, const Replicas& base, int count,
                                          int jobs);

RunBreakdown mean_breakdown(std::span<const Replica> replicas);

}  // namespace trainsim
