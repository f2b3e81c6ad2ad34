#pragma once

#include "sim/step/step.hpp"

namespace trainsim {

/// Plays a scenario's traces on its fabric. A rank runs one node on its GPU and one on its host at a time,
/// and a group one collective.
StepResult replay_graph(const Scenario& scenario, const StepOptions& options, const std::vector<int>& gpus,
                        FabricState state);

}  // namespace trainsim
