#pragma once

#include "models/scenario.hpp"

namespace trainsim {

/// A simulated step's operations. The ranks of a stage do the same, each in its own groups.
class RecordedStep {
 public:
  /// Throws if there would be too many.
  explicit RecordedStep(const Scenario& scenario);

  int ranks() const { return layout_.gpus(); }
  /// The first has every rank.
  const std::vector<RankGroup>& groups() const { return groups_; }
  std::vector<GraphNode> nodes_of(int rank) const;

 private:
  Layout layout_;
  std::vector<std::vector<GraphNode>> stages_;
  std::vector<RankGroup> groups_;
  std::vector<PerEnum<Role, int>> group_of_;  ///< For each rank.
};

}  // namespace trainsim
