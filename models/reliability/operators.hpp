#pragma once

#include <functional>

#include "models/names.hpp"

namespace trainsim {

/// What differs from one operator to the next, on the same hardware.
enum class Practice { fault_rate, restart, save, stop_rate, fix };
template <>
inline constexpr auto names_of<Practice> = spelled("fault_rate", "restart", "save", "stop_rate", "fix");

/// Whoever runs the job, as multiples of the typical rates and times.
struct Operator {
  PerEnum<Practice, double> factor{{1, 1, 1, 1, 1}};
};

/// The factor at this many standard deviations from the typical operator. Higher is worse.
double factor_of(Practice practice, double deviations);

/// Trial 0 has the typical operator, and any run of trials from there covers all operators evenly. A trial's
/// operator depends only on the job's size, so designs that are compared meet the same ones.
Operator operator_of_trial(int trial, int gpus);

/// The logarithm of a job's wall time over its productive time.
using LossOf = std::function<double(const Operator&)>;

/// An operator who would lose more than `most_loss` is moved towards the typical one.
Operator restrained(const Operator& drawn, double most_loss, const LossOf& loss_of);

}  // namespace trainsim
