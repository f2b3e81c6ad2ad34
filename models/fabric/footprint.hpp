#pragma once

#include <span>

#include "models/fabric/state.hpp"

namespace trainsim {

/// The part of a fabric that a job's GPUs can reach. Placements of one shape differ only in their numbering.
struct Footprint {
  std::uint64_t shape = 0;
  std::vector<int> links;  ///< Between switches, in an order that is the same for one shape.
};

class Footprints {
 public:
  Footprints(const Fabric& fabric, const FabricState& state);

  /// `gpus` are in rank order.
  Footprint of(std::span<const int> gpus) const;

 private:
  const Fabric& fabric_;
  const FabricState& state_;
  std::vector<std::vector<std::pair<int, int>>> onward_;  ///< From each switch: a link, and where it leads.
};

}  // namespace trainsim
