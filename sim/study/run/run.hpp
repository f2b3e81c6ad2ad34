#pragma once

#include "sim/study/run/prepared_run.hpp"

namespace trainsim {

// What a change to a job would do, judged against the trials of the job as it is.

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

/// Replays the faults, and sets `run`, and each phase's wall time and work. Returns the trials.
Trials add_long_run(RunOutcome& outcome, const PreparedRun& prepared,
                    std::span<const Recovery> other_recoveries, const StudyOptions& options);

/// Productive time over wall time.
Spread<double> goodput_of(const Trials& trials);
SparesAdvice advise_spares(const Trials& trials, const FaultSetup& faults);
/// The spare nodes that are in the price: those that were asked for, or as many as are advised.
int paid_spares(const Trials& trials, const FaultSetup& faults);

/// `trainsim run`.
RunOutcome run_study(const LoadedScenario& loaded, const StudyOptions& options);
RunOutcome run_study(const PreparedRun& run, const LoadedScenario& request, const StudyOptions& options);

}  // namespace trainsim
