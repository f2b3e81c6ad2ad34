#pragma once

#include "models/plan.hpp"

// Work with a number of GPUs of its own, whose copies run side by side.

namespace trainsim {

/// The GPUs of each place where a copy can run. A copy stays in one node, NVLink domain or site if it can.
std::vector<std::vector<int>> slots_for(const Fabric& fabric, int gpus);

/// Whether a platform of the job's own size stands for its slots: it does not if the job spans sites, or
/// if it is the only copy on a fabric with degraded parts.
bool can_run_alone(const Platform& platform, int gpus);

/// The step at which copies get through the work together, where degraded parts slow some of them.
Seconds mean_step_of_slots(const Deployment& on_whole_cluster, int gpus, int jobs);

}  // namespace trainsim
