#pragma once

#include "models/training/memory.hpp"

namespace trainsim {

struct StepBound {
  Seconds time;  ///< No simulated step is shorter, but for a fraction of a percent where NCCL's choice jumps.
  MemoryUse memory;        ///< Of the fullest GPU.
  Seconds after_passes{};  ///< Of its time, the optimizer and the input.
};

/// Judges a layout in microseconds, from the streams that the simulation plays, on a fabric without
/// contention.
StepBound bound_step(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                     int gpus_per_domain);

/// The least that each kind of block takes, forward and back, with `gpus` or more at work. It is far cheaper
/// than a bound, and holds for any pipeline and any sharding.
std::vector<Seconds> least_block_times(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                                       int gpus_per_domain, int gpus);

/// A looser bound that holds for any interleaving, given the work of the mean stage and of the busiest.
Seconds least_step_time(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                        int gpus_per_domain, Seconds mean_work, Seconds most_work);

}  // namespace trainsim
