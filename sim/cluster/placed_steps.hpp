#pragma once

#include <unordered_map>

#include "models/fabric/footprint.hpp"
#include "sim/cluster/cluster_setup.hpp"
#include "sim/engine/worker.hpp"
#include "sim/step/step.hpp"

namespace trainsim {

/// Simulates steps on the nodes that jobs get, once for each shape. Make it before the engine.
class PlacedSteps {
 public:
  struct Alone {
    Seconds time;
    std::vector<LinkLoad> links;  ///< By their place in the footprint.
  };
  struct Placed {
    int entry;
    std::vector<int> gpus;
    Footprint footprint;
    const Alone* alone;
  };

  explicit PlacedSteps(const ClusterSetup& setup);

  Placed place(int entry, const scheduling::Seats& seats);
  /// `loads` has the sum of every placed job's mean load on each link.
  Seconds beside(const Placed& job, const std::vector<double>& loads);

 private:
  using Question = std::tuple<int, std::vector<int>, std::vector<std::pair<int, double>>>;
  using Answer = std::pair<Seconds, std::vector<LinkLoad>>;

  Answer simulate(const Question& question) const;

  const ClusterSetup& setup_;
  Footprints footprints_;
  engine::Assistant assistant_;
  std::unordered_map<std::uint64_t, Alone> alone_;
  std::unordered_map<std::uint64_t, Seconds> beside_;
};

}  // namespace trainsim
