#pragma once

#include <variant>

#include "models/workload/per_sample.hpp"
#include "models/workload/reinforcement.hpp"
#include "models/workload/stacked.hpp"
#include "models/workload/timed.hpp"
#include "models/workload/trace.hpp"
#include "models/workload/transformer.hpp"

namespace trainsim {

using Workload = std::variant<Timed, Transformer, PerSample, Trace, Reinforcement, Diffusion, GraphLearning>;

}  // namespace trainsim
