#pragma once

#include "models/scenario.hpp"
#include "models/training/recorded_step.hpp"

namespace trainsim {

/// Throws if there would be too many operations.
RecordedStep record_step(const Scenario& scenario);

}  // namespace trainsim
