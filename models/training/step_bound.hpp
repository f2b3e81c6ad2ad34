#pragma once

#include "models/training/stage.hpp"

namespace trainsim {

struct StepBound {
  Seconds time;  ///< No simulated step is shorter, but for a fraction of a percent where NCCL's choice jumps.
  Bytes peak_memory;
};

/// Judges a layout in microseconds, from the costs that the simulation uses, on a fabric without contention.
StepBound bound_step(const Job& job, const BlockCosts& costs,
                     const std::vector<std::vector<BlockKind>>& chunks, const Interconnect& interconnect,
                     int gpus_per_domain);

}  // namespace trainsim
