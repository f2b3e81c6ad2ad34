#pragma once

#include "models/facility/platform.hpp"
#include "models/reliability/failures.hpp"
// The cables and switches that a job depends on.

namespace trainsim {

/// The platform's state with one more part dead: the one of that kind which is nearest to the GPU.
FabricState without_part(const Platform& platform, FabricPart part, int gpu);

inline int typical_gpu(const std::vector<int>& gpus) { return gpus[gpus.size() / 2]; }

/// The job on these GPUs, with its share of the bill's parts if the failures follow the wiring. Each kind is
/// judged by the part that is nearest to the typical GPU.
Fleet fleet_for(const Failures& failures, const Platform& platform, const std::vector<int>& gpus);
/// The same for a job on every GPU.
Fleet whole_fleet(const Failures& failures, const Platform& platform);

}  // namespace trainsim
