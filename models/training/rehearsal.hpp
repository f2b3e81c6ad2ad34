#pragma once

#include "models/training/stage.hpp"

namespace trainsim {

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

/// When the gradients are ready at the earliest. It follows the schedule pass by pass, as the simulation
/// does, but no call ever slows another, and those that are not `known` take their ideal time. Nothing in it
/// can finish later because something else finished sooner, so it is a bound.
Seconds rehearse_step(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                      int gpus_per_domain, std::span<const LoneCall> known = {});

}  // namespace trainsim
