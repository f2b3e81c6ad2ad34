#pragma once

#include "sim/study/run/outcome.hpp"

namespace trainsim {

/// One step in the Chrome trace format. It needs the run's timeline.
std::string as_timeline(const RunOutcome& outcome);
std::string as_power_csv(const RunOutcome& outcome);

}  // namespace trainsim
