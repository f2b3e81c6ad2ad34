#pragma once

#include "models/training/memory.hpp"
#include "models/training/stage.hpp"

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

/// How long a stage's call takes on the real fabric, with nothing else in its way. It holds for every layout
/// with the same groups.
struct LoneCall {
  int stage = 0;
  int receiver = absent;  ///< The stage that a message goes to.
  Transfer transfer{};
  Seconds time;

  bool is(int of_stage, int to_stage, const Transfer& other) const {
    return stage == of_stage && receiver == to_stage && transfer == other;
  }
};

/// When the gradients are ready at the earliest. It times the instructions that the simulation
/// does, but no call ever slows another, and those that are not `known` take their ideal time. Nothing in it
/// can finish later because something else finished sooner, so it is a bound.
Seconds rehearse_step(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                      int gpus_per_domain, std::span<const LoneCall> known = {});

}  // namespace trainsim
