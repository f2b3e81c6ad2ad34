#pragma once

#include <functional>

#include "sim/cluster/cluster_setup.hpp"
#include "sim/cluster/tally.hpp"

namespace trainsim {

/// Plays the trials from `first` up to `end`. It starts SimGrid, so it must run in a worker of its own.
/// `on_progress` hears the share that is done.
std::vector<ClusterTrial> simulate_cluster(const ClusterSetup& setup, int first, int end, bool keeps_attempts,
                                           const std::function<void(double)>& on_progress);

}  // namespace trainsim
