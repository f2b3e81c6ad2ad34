#pragma once

#include "sim/cluster/cluster_setup.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// Where the file does not give the trials.
inline constexpr int most_usual_trials = 20;

/// Simulates each scenario job alone, sets the spares aside, and names the jobs that can never be placed. It
/// fills in each scenario job's GPUs. The plan points into `loaded`.
ClusterSetup set_up_cluster(LoadedCluster& loaded, const StudyOptions& options);

}  // namespace trainsim
