#pragma once

#include "models/units.hpp"

namespace trainsim {

struct RunCost {
  Dollars network;   ///< To buy the switches, optics and cables.
  Dollars capex;     ///< To buy everything; 0 when renting.
  Dollars hardware;  ///< Rent, or the run's share of the purchase.
  Dollars energy;

  Dollars total() const { return hardware + energy; }
  bool operator==(const RunCost&) const = default;
};

}  // namespace trainsim
