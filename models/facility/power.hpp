#pragma once

#include "models/facility/platform.hpp"

namespace trainsim {

/// How hard the working GPUs run, between idle (0) and their power limit (1). Assumptions, apart from the
/// limit itself, which sustained matrix work is known to reach.
inline constexpr double computing_load = 1;
inline constexpr double communicating_load = 0.25;
inline constexpr double waiting_load = 0.1;

/// The IT power of a cluster of `nodes`, as a function of the job's load.
class PowerModel {
 public:
  PowerModel(const Platform& platform, const BillOfMaterials& parts, int nodes, int working_gpus);

  Watts at(double load) const { return idle_ + range_ * load; }
  Watts network() const { return network_; }

 private:
  Watts network_;
  Watts idle_;
  Watts range_;
};

}  // namespace trainsim
