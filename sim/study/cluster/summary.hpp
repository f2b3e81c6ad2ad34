#pragma once

#include "sim/cluster/cluster_setup.hpp"
#include "sim/study/cluster/cluster.hpp"

namespace trainsim {

using ClusterTrials = std::vector<ClusterTrial>;

double goodput_of(const ClusterTrial& trial);
JobTally all_jobs_of(const ClusterTrial& trial);

/// Sets the figures, and says where they mislead. It takes the first trial's timeline.
void sum_up(ClusterOutcome& outcome, const ClusterSetup& setup, ClusterTrials& trials);

}  // namespace trainsim
