#pragma once

#include <span>
#include <vector>

#include "models/fabric/traffic.hpp"

namespace trainsim {

/// A flow at speed 1 keeps each of its lanes busy for this share of the time; over 1, the lane holds it back.
struct FlowDemand {
  int stream = 0;  ///< Flows of one stream never run together, and must be listed next to each other.
  std::vector<LaneLoad> busy;
  double windowed = 0;  ///< The same, of its connections' windows, which nothing else shares.

  double top_speed() const;
};

/// The few shared resources that decide how flows slow each other, in the form that SimGrid's solver takes.
struct Constraints {
  std::vector<double> capacities;
  /// For each flow, the constraints that it loads. One that is listed k times is loaded k times.
  std::vector<std::vector<int>> routes;
};

/// Drops the lanes that can never be full and merges those that are loaded alike. With `prune`, it also keeps
/// only the most loaded lanes of each flow. A flow on its own always runs at exactly its top speed.
Constraints find_constraints(std::span<const FlowDemand> flows, int lane_count, bool prune);

}  // namespace trainsim
