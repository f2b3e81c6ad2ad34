#pragma once

#include "models/evidence/measurements.hpp"

namespace trainsim {

/// The built-in table that tools/accuracy.sh writes.
std::span<const MeasuredSeries> measured_series();

}  // namespace trainsim
