#include "models/training/step_graph.hpp"

namespace trainsim {

std::vector<GraphNode> RecordedStep::nodes_of(int rank) const {
  const int stage = stage_of_rank(layout, rank);
  std::vector<GraphNode> nodes = stages[stage];
  for (GraphNode& node : nodes) {
    const int own = group_of[rank][node.role];
    const RankGroup& group = groups[own];
    if (node.kind == GraphNode::Kind::collective) {
      node.others = node.others == absent ? 0 : own;
    } else if (node.role == Role::pipeline) {
      node.others = rank + (node.others - stage) * layout.stride(Axis::pipeline);
    } else if (node.kind > GraphNode::Kind::collective) {
      const auto place = std::ranges::find(group, rank) - group.begin();
      node.others =
          group[(place + (node.kind == GraphNode::Kind::send ? 1 : group.size() - 1)) % group.size()];
    }
  }
  return nodes;
}

}  // namespace trainsim
