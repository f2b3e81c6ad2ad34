#pragma once

#include "sim/step/step.hpp"

namespace trainsim {

// Folding stages and sampling pods are exact only while groups and pods are alike. Congestion makes them
// differ.

/// Whether a step that took those shortcuts may be over 1% off for it.
bool is_in_doubt(const StepResult& step);

/// If the step is in doubt, simulates it again the long way: with every pod, or unfolded if that takes under
/// about `patience`. `options` are those that it was simulated with. The calling process must not have
/// started SimGrid.
StepResult checked_step(const Deployment& deployment, StepResult step, StepOptions options = {},
                        Seconds patience = Seconds(20));

}  // namespace trainsim
