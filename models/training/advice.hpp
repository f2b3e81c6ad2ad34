#pragma once

#include "models/remarks.hpp"
#include "models/training/job.hpp"

namespace trainsim {

/// Warns of what trainsim can simulate, but the usual frameworks refuse.
void warn_of_refusals(const Job& job, const Gpu& gpu, Remarks& remarks);
/// `share` is the part of the step in which the GPUs wait for launches.
void warn_if_launch_bound(const Job& job, double share, Remarks& remarks);

}  // namespace trainsim
