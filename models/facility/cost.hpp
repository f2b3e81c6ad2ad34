#pragma once

#include "models/facility/bill.hpp"

namespace trainsim {

/// The first three are what the purchase loses of its value.
enum class CostPart { nodes, network, storage, capital, support, facility, energy, rent };
template <>
inline constexpr auto names_of<CostPart> = spelled("nodes", "network", "storage", "capital", "support",
                                                   "facility", "energy", "rent");

using CostByPart = PerEnum<CostPart, Dollars>;

inline CostByPart operator*(CostByPart cost, double factor) {
  for (Dollars& part : cost.values) part *= factor;
  return cost;
}

/// What a dollar of hardware costs for this long: the payments on a loan over its life, and its support.
double carrying_charge(const Prices& prices, Seconds time);

/// What it costs to have this many GPUs for this long, apart from their energy.
CostByPart cost_of_having(const Platform& platform, const Bill& bill, int gpus, Seconds time);

}  // namespace trainsim
