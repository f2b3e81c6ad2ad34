#pragma once

#include "models/facility/platform.hpp"

namespace trainsim {

struct RunCost {
  Dollars network;   ///< To buy the switches, optics and cables.
  Dollars capex;     ///< To buy everything; 0 when renting.
  Dollars hardware;  ///< Rent, or the run's share of the purchase.
  Dollars energy;

  Dollars total() const { return hardware + energy; }
};

Dollars network_price(const Prices& prices, const BillOfMaterials& parts);

/// Every node is paid for all the time: working, spare, idle or down.
RunCost run_cost(const Prices& prices, const BillOfMaterials& parts, int nodes, int gpus, Seconds wall_time,
                 Joules energy);

}  // namespace trainsim
