#pragma once

#include <functional>

#include "models/scheduling/cycle.hpp"

namespace trainsim::scheduling {

using Victims = std::vector<const Running*>;

/// From the queue that is furthest over its share, and there the lowest priority and the youngest.
Victims in_victim_order(const Cycle& cycle, Victims candidates, std::size_t most);

/// KAI's search for jobs to take out of a waiting job's way. They are placed again where they fit, and
/// `allows` judges those that are not. Returns whether the job started.
bool start_over_victims(Cycle& cycle, const Pending& job, const Victims& candidates,
                        const std::function<bool(const Victims& evicted)>& allows);

}  // namespace trainsim::scheduling
