#pragma once

#include "models/facility/platform.hpp"

namespace trainsim {

struct RunCost {
  Dollars network;   ///< To buy the switches, optics and cables.
  Dollars capex;     ///< To buy everything; 0 when renting.
  Dollars hardware;  ///< Rent, or the run's share of the purchase.
  Dollars energy;

  Dollars total() const { return hardware + energy; }
  bool operator==(const RunCost&) const = default;
};

inline Dollars network_price(const Prices& prices, const BillOfMaterials& parts) {
  return prices.per_switch * parts.switches() + prices.per_transceiver * parts.transceivers() +
         prices.per_cable * parts.cables.sum();
}

}  // namespace trainsim
