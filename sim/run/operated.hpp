#pragma once

#include "sim/run/run_setup.hpp"
// A job in the hands of one operator or another.

namespace trainsim {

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
