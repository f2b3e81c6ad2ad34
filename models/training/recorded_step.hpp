#pragma once

#include "models/training/rank_groups.hpp"
#include "models/training/step_graph.hpp"

namespace trainsim {

/// A simulated step's operations. The ranks of a stage do the same, each in its own groups.
struct RecordedStep {
  Layout layout;
  std::vector<std::vector<GraphNode>> stages;
  std::vector<RankGroup> groups;             ///< The first has every rank.
  std::vector<PerEnum<Role, int>> group_of;  ///< For each rank.

  int ranks() const { return layout.gpus(); }
  std::vector<GraphNode> nodes_of(int rank) const;
};

}  // namespace trainsim
