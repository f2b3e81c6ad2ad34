#pragma once

#include "models/facility/platform.hpp"

namespace trainsim {

enum class BillPart { nodes, network, storage };
template <>
inline constexpr auto names_of<BillPart> = spelled("nodes", "network", "storage");

struct BillItem {
  BillPart part;
  std::string_view name;
  std::string_view key;  ///< Under platform.cost: the price that it has.
  double count;
  Dollars unit_price;
  Watts unit_power;

  std::string whole_key() const { return "platform.cost." + std::string(key); }
  Dollars price() const { return unit_price * count; }
  Watts power() const { return unit_power * count; }
};

/// All that is bought.
struct Bill {
  std::vector<BillItem> items;
  PerEnum<BillPart, Dollars> price;
  PerEnum<BillPart, Watts> power;  ///< At full load.

  /// What is spent at each price, by its whole key and in the items' order.
  std::vector<std::pair<std::string, Dollars>> by_key() const;
};

/// `nodes` may count spares beyond the platform's own.
Bill bill_of(const Platform& platform, const BillOfMaterials& parts, int nodes);

}  // namespace trainsim
