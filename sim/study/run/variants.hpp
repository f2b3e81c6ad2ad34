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

/// A variant's time for each second of productive work. Its replicas met the operators and the luck of the
/// first of `base`, and are corrected by how those differ from all of `base`. Empty if it gets nowhere.
std::optional<RunBreakdown> time_for_work(const Replicas& sample, const Replicas& base);

RunBreakdown mean_breakdown(std::span<const Replica> replicas);

}  // namespace trainsim
