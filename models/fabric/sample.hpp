#pragma once

#include <vector>

#include "models/fabric/fabric.hpp"

namespace trainsim {

/// The pods that stand for all in a very large tree. Every transfer that touches one is routed, so their
/// links carry exactly what they would. The rest are only counted.
class Sample {
 public:
  /// Transfers of one relation take paths of one shape.
  static constexpr int relations = 8;

  struct Choice {
    std::vector<int> anchors;  ///< GPUs whose pods are taken, in turn. With two tiers, a leaf is a pod.
    std::size_t fewest_anchors;
    int enough_gpus;
  };

  Sample(const Fabric& fabric, const Choice& choice);

  bool has(int gpu) const { return has_[gpu]; }
  int relation(int source, int destination) const {
    const Seat& from = seats_[source];
    const Seat& to = seats_[destination];
    const int distance = from.domain == to.domain ? 0 : from.leaf == to.leaf ? 1 : from.pod == to.pod ? 2 : 3;
    return 2 * distance + (from.rail == to.rail ? 0 : 1);
  }

 private:
  /// The leaf and the pod are those of its node's first GPU, since a sender relays to the receiver's rail.
  struct Seat {
    int domain, leaf, pod, rail;
  };

  std::vector<Seat> seats_;
  std::vector<bool> has_;
};

}  // namespace trainsim
