#pragma once

#include "models/facility/platform.hpp"
#include "models/reliability/fleet.hpp"
// The cables and switches that a job depends on.

namespace trainsim {

/// The platform's state with one more part dead: the one of that kind which is nearest to the GPU.
FabricState without_part(const Platform& platform, FabricPart part, int gpu);

/// The job's share of the bill. Each kind is judged by the part that is nearest to `typical_gpu`.
PerEnum<FabricPart, PartsInUse> parts_in_use(const Platform& platform, const Fleet& fleet,
                                             const std::vector<int>& gpus, int typical_gpu);

}  // namespace trainsim
