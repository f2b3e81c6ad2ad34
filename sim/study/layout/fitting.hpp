#pragma once

#include "models/scenario.hpp"
#include "models/training/memory.hpp"

namespace trainsim {

Blocks blocks_of(const Scenario& scenario, const Job& job);
MemoryUse fullest_gpu(const Scenario& scenario, const Job& job);

/// For a job that does not fit in memory: a change that would.
std::string suggest_what_fits(const Scenario& scenario);

}  // namespace trainsim
