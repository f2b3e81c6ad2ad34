#pragma once

#include "sim/study/run/variants.hpp"

namespace trainsim {

/// Replays the faults, and sets `run`, and each phase's wall time and work. Returns the trials.
Trials add_long_run(RunOutcome& outcome, const PreparedRun& prepared, const StudyOptions& options);

/// Productive time over wall time.
Spread<double> goodput_of(const Trials& trials);
SparesAdvice advise_spares(const Trials& trials, const FaultSetup& faults);
/// The spare nodes that are in the price: those that were asked for, or as many as are advised.
int paid_spares(const Trials& trials, const FaultSetup& faults);

}  // namespace trainsim
