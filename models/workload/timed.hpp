#pragma once

#include "models/workload/work_kind.hpp"

namespace trainsim {

/// Work that is known only by its phase's measured step time.
struct Timed : WorkKind {};

}  // namespace trainsim
