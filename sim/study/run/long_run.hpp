#pragma once

#include "sim/study/run/prepared_run.hpp"

namespace trainsim {

using Replicas = std::vector<Replica>;

/// Replays the faults, and sets `run`, and each phase's wall time and work. Returns the replicas.
Replicas add_long_run(RunOutcome& outcome, const PreparedRun& prepared, const StudyOptions& options);

Spread<double> goodput_of(const Replicas& replicas);
RunBreakdown mean_breakdown(const Replicas& replicas);
/// The number for `spares` that would have kept each replica from waiting.
Spread<double> spares_needed(const Replicas& replicas, const SpareStock& stock);

}  // namespace trainsim
