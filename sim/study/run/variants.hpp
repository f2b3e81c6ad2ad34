#pragma once

#include "sim/study/run/prepared_run.hpp"
// What a change to a job would do, judged against the trials of the job as it is.

namespace trainsim {

using Trials = std::vector<Trial>;

/// The first `count` trials. One that makes almost no progress is ended once its pace is plain to see,
/// where `run` would refuse it.
Trials simulate_patiently(const PreparedRun& run, JobSetup setup, int count, int jobs);

/// How many trials meet about this many faults, and enough operators.
int trials_for_faults(const PreparedRun& run, double faults);

/// A variant's time for each second of productive work. Its trials met the operators and the luck of the
/// first of `base`, and are corrected by how those differ from all of `base`. Empty if it gets nowhere.
std::optional<RunBreakdown> time_for_work(const Trials& sample, const Trials& base);

RunBreakdown mean_breakdown(std::span<const Trial> trials);

}  // namespace trainsim
