#pragma once

#include <functional>
#include <span>

#include "sim/run/run_setup.hpp"

namespace trainsim {

/// Replays `count` runs of each job against the same faults, on up to `jobs` cores. Returns each job's
/// trials in order; they do not depend on `jobs`. `on_progress` hears the share that is done.
std::vector<std::vector<Trial>> simulate_trials(const FaultSetup& faults, std::span<const JobSetup> setups,
                                                int count, int jobs,
                                                const std::function<void(double)>& on_progress = {});

}  // namespace trainsim
