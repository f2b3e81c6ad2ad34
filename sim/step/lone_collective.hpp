#pragma once

#include "sim/step/network.hpp"

namespace trainsim {

struct CollectiveTiming {
  Seconds time;
  std::string algorithm;
  std::string protocol;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(time, algorithm, protocol);
  }
};

/// Runs collectives one after another on an idle cluster, as nccl-tests does. Needs a worker of its own.
std::vector<CollectiveTiming> simulate_collectives(const Platform& platform, const Group& gpus,
                                                   const std::vector<Collective>& collectives,
                                                   const Network::Options& options);

}  // namespace trainsim
