#pragma once

#include "sim/study/facility.hpp"

namespace trainsim {

/// `trainsim run`.
Json run_study(const LoadedScenario& loaded, const StudyOptions& options);
Json run_study(const PreparedRun& run, const Reading& reading, const StudyOptions& options);

/// {mean, stderr, p05, p50, p95} of a figure over the replicas.
Json spread_of(const std::vector<Replica>& replicas, const std::function<double(const Replica&)>& figure);
double goodput_of(const Replica& replica);
RunBreakdown mean_breakdown(const std::vector<Replica>& replicas);

}  // namespace trainsim
