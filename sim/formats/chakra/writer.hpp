#pragma once

#include "models/training/recorded_step.hpp"

namespace trainsim {

/// One rank's trace. `groups` are those that its collectives name.
std::string as_chakra(const std::vector<GraphNode>& nodes, int rank, const std::vector<RankGroup>& groups);

/// Writes a trace for each rank, and the process groups. Returns the files' names.
std::vector<std::string> write_chakra(const RecordedStep& step, const std::string& prefix);

}  // namespace trainsim
