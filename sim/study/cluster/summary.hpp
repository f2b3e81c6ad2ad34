#pragma once

#include "sim/cluster/cluster_plan.hpp"
#include "sim/study/cluster/cluster.hpp"

namespace trainsim {

using ClusterReplicas = std::vector<ClusterReplica>;

double goodput_of(const ClusterReplica& replica);
JobTally all_jobs_of(const ClusterReplica& replica);

/// Sets the figures, and says where they mislead. It takes the first replica's timeline.
void sum_up(ClusterOutcome& outcome, const ClusterPlan& plan, ClusterReplicas& replicas);

}  // namespace trainsim
