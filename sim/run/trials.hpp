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

// A job in the hands of one operator or another.

/// With that operator's times. The intervals stay the typical operator's, unless a save outlasts one.
JobSetup operated_by(JobSetup setup, const Operator& runner);

/// The logarithm of wall time over productive time, to the first order. It ranks and bounds operators, and is
/// never reported as a goodput.
double expected_loss(const FaultSetup& faults, const JobSetup& typical, const Operator& runner);

/// Few spares or a short time limit can stop a poor operator's job altogether. So none is taken to need more
/// than three times as long as the typical one, and this is the logarithm of that.
inline constexpr double most_extra_loss = 1.1;

/// Moved towards the typical operator as far as that takes.
Operator restrained_for(const FaultSetup& faults, const JobSetup& setup, const Operator& drawn);

/// One for each trial; or none, if nothing varies.
std::vector<Operator> draw_operators(const FaultSetup& faults, const JobSetup& setup, int trials);

/// How many times as long the job takes at the 95th percentile of this one practice as at the 5th.
double range_from(Practice practice, const FaultSetup& faults, const JobSetup& setup);

}  // namespace trainsim
