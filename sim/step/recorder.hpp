#pragma once

#include <map>

#include "models/training/step_graph.hpp"
#include "models/training/stream.hpp"

namespace trainsim {

/// Writes down what the actor of one stage does. In its nodes, a message's other end is a stage for the
/// pipeline, and otherwise the next rank of the group or the one before.
class Recorder {
 public:
  /// Any time that the GPU spends but for waiting for traffic.
  void spend(Seconds time) { unwritten_ += time; }
  /// Returns the node that ends it.
  int start(const Transfer& transfer, double efficiency, int after = absent);
  int send(int to_stage, int tag, Bytes size, double efficiency);
  void receive(int from_stage, int tag, Bytes size);
  void wait_for(int node);

  /// Ends with the gradient norm, which every rank waits for, and then `rest`.
  std::vector<GraphNode> finish(Seconds rest);

 private:
  void write_time();
  int add(GraphNode node);

  std::vector<GraphNode> nodes_;
  std::vector<int> frontier_;                    ///< What the GPU's next work waits for.
  std::map<std::pair<Role, int>, int> last_on_;  ///< Each communicator.
  Seconds unwritten_;
};

}  // namespace trainsim
