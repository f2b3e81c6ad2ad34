#pragma once

#include "sim/cluster/cluster_plan.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// Where the file does not give the replicas.
inline constexpr int most_usual_replicas = 20;

/// Simulates each scenario job alone, sets the spares aside, and names the jobs that can never be placed. It
/// fills in each scenario job's GPUs. The plan points into `loaded`.
ClusterPlan plan_cluster(LoadedCluster& loaded, const StudyOptions& options);

}  // namespace trainsim
