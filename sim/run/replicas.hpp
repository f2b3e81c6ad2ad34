#pragma once

#include <functional>
#include <span>

#include "sim/run/run_plan.hpp"

namespace trainsim {

/// Replays `count` runs of each job against the same faults, on up to `jobs` cores. Returns each job's
/// replicas in order; they do not depend on `jobs`. `on_progress` hears the share that is done.
std::vector<std::vector<Replica>> simulate_replicas(const FaultPlan& faults, std::span<const JobPlan> plans,
                                                    int count, int jobs,
                                                    const std::function<void(double)>& on_progress = {});

}  // namespace trainsim
