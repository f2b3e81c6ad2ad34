#include "models/facility/cost.hpp"

namespace trainsim {

Dollars network_price(const Prices& prices, const BillOfMaterials& parts) {
  return prices.per_switch * parts.switches() + prices.per_transceiver * parts.transceivers() +
         prices.per_cable * parts.cables.sum();
}

RunCost run_cost(const Prices& prices, const BillOfMaterials& parts, int nodes, int gpus, Seconds wall_time,
                 Joules energy) {
  RunCost cost;
  cost.network = network_price(prices, parts);
  cost.energy = prices.kwh * (energy / kilowatt_hour);
  if (prices.gpu_hour) {
    cost.hardware = *prices.gpu_hour * gpus * (wall_time / hour);
  } else {
    cost.capex = prices.node * nodes + cost.network;
    cost.hardware = cost.capex * (wall_time / prices.life);
  }
  return cost;
}

}  // namespace trainsim
