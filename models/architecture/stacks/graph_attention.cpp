#include "models/architecture/stack.hpp"

namespace trainsim {

/// Each hop samples neighbours for all the nodes so far.
double GraphAttention::nodes_within(std::size_t hops) const {
  double reached = 1;
  for (std::size_t hop = 0; hop < hops; ++hop) reached *= 1 + fanout[hop] * branching;
  return reached;
}

Stack stack_of(const GraphAttention& net) {
  const double width = net.hidden;
  Stack stack;
  for (std::size_t hops = net.fanout.size(); hops > 0; --hops) {
    const double inputs = stack.empty() ? net.features : width;
    const double targets = net.nodes_within(hops - 1);
    const double edges = net.nodes_within(hops) - targets;
    StackLayer& layer = stack.emplace_back(StackLayer{.width = width});
    layer.add(Pointwise{.width = inputs, .backward = 0, .feeds_matrix = true}, edges + targets);
    // Each relation has a matrix for the sources of its edges, and one for their targets.
    for (int relation = 0; relation < net.relations; ++relation) {
      layer.add(Linear{inputs, width}, edges / net.relations);
      layer.add(Linear{inputs, width}, targets * net.branching / net.relations);
    }
    // The edges' scores, their softmax, and the weighted sum of the sources.
    layer.add(Pointwise{.width = width, .backward = 4, .kept = 1, .unfused = {6, 2}}, edges,
              Module::attention);
    layer.add(Pointwise{.width = width, .backward = 3, .kept = 1}, targets, Module::activation);
  }
  stack.back().add(Linear{width, width}, 1);
  stack.back().add(Linear{width, 1.0 * net.classes}, 1);
  return stack;
}

}  // namespace trainsim
