#pragma once

#include "sim/study/prepared_run.hpp"

namespace trainsim {

using RunBreakdown = PerEnum<RunPart, Seconds>;

/// Adds `power` and `cost` to a run's result, and the power profile to its detail.
void add_power_and_cost(Json& result, const PreparedRun& run, const Reading& reading,
                        const RunBreakdown& mean, bool detail);

/// What the cluster costs for a run that spends its time like this.
Dollars cost_of(const PreparedRun& run, const Spares& spares, const RunBreakdown& time);

}  // namespace trainsim
