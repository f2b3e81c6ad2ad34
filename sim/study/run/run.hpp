#pragma once

#include "sim/study/run/prepared_run.hpp"

namespace trainsim {

/// `trainsim run`.
RunOutcome run_study(const LoadedScenario& loaded, const StudyOptions& options);
RunOutcome run_study(const PreparedRun& run, const Reading& reading, const StudyOptions& options);

Spread<double> goodput_of(const std::vector<Replica>& replicas);
RunBreakdown mean_breakdown(const std::vector<Replica>& replicas);

}  // namespace trainsim
