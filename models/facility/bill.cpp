#include "models/facility/bill.hpp"

#include "models/facility/placeholders.hpp"

namespace trainsim {
namespace {

using Items = std::vector<BillItem>;

/// A node's rating always holds its NICs. A quoted price cannot be taken apart.
Items node_items(const Platform& platform, int nodes) {
  const Prices& prices = platform.prices;
  const Bandwidth speed = platform.fabric.fastest(Tier::nic);
  const double nics =
      std::round(1.0 * std::ssize(platform.fabric.nics) / platform.fabric.node_count() * nodes);
  const bool splits_price = !prices.per_nic && !prices.is_node_quoted;
  const Dollars included =
      splits_price ? std::min(placeholder::nic_price(speed), prices.node * nodes / std::max(nics, 1.0))
                   : Dollars();
  const Watts power =
      std::min(placeholder::nic_power(speed), platform.power.node * nodes / std::max(nics, 1.0));
  return {{BillPart::nodes, "nodes", "node", 1.0 * nodes, prices.node - included * nics / nodes,
           platform.power.node - power * nics / nodes},
          {BillPart::nodes, "NICs", prices.per_nic ? "nic" : "node", nics, prices.per_nic.value_or(included),
           power}};
}

Items network_items(const Platform& platform, const BillOfMaterials& parts) {
  const Prices& prices = platform.prices;
  const PowerRatings& power = platform.power;
  const double speedup = platform.fabric.breakout.uplink_ports;
  double copper = 0;
  for (const Tier tier : all_of<Tier>()) copper += platform.network.copper[tier] ? parts.cables[tier] : 0;
  const auto item = [](std::string_view name, std::string_view key, double count, Dollars price,
                       Watts each = {}) {
    return BillItem{BillPart::network, name, key, count, price, each};
  };
  const int uplink_modules =
      speedup == 1 && !prices.per_uplink_transceiver ? 0 : parts.modules.sum() - parts.modules[Tier::nic];
  return {item("leaf switches", "switch", parts.leaf_switches, prices.per_switch, power.per_switch),
          item("spine switches", "switch", parts.spine_switches, prices.per_switch, power.per_switch),
          item("core switches", "switch", parts.core_switches, prices.per_switch, power.per_switch),
          item("optical modules", "transceiver", parts.modules.sum() - uplink_modules, prices.per_transceiver,
               power.per_transceiver),
          item("uplink modules", prices.per_uplink_transceiver ? "uplink_transceiver" : "transceiver",
               uplink_modules,
               prices.per_uplink_transceiver.value_or(
                   Dollars(std::round(prices.per_transceiver.value() * placeholder::dearer(speedup)))),
               power.per_transceiver * speedup),
          item("fibre cables", "cable", parts.cables.sum() - copper, prices.per_cable),
          item("copper cables", "copper", copper, prices.per_copper_cable),
          item("long-haul links", "long_haul", parts.long_haul_links, prices.per_long_haul_link,
               placeholder::long_haul_power)};
}

/// Each site's storage network has two tiers of 400G ports. The store has leaves of its own, and switches
/// come in pairs.
Items storage_items(const Platform& platform) {
  constexpr double half = placeholder::storage_radix / 2.0;
  const Storage& storage = platform.storage;
  const Prices& prices = platform.prices;
  const int sites = platform.fabric.site_count();
  const int nodes = ceil_div(platform.fabric.node_count(), sites);
  const auto ports_for = [](Bandwidth rate) { return std::ceil(rate / placeholder::port - 1e-9); };
  const double node_ports = nodes * ports_for(storage.node_bandwidth);
  const double store_ports = ports_for(std::max(storage.read_bandwidth, storage.write_bandwidth) / sites);
  const bool fits_one_switch = node_ports + store_ports <= placeholder::storage_radix;
  const double leaves = round_up(node_ports / half, 2) + round_up(store_ports / half, 2);
  const double switches = nodes == 1 ? 0 : fits_one_switch ? 1 : leaves + round_up(leaves / 2, 2);
  const double cables = nodes == 1 ? 0 : (node_ports + store_ports) * (fits_one_switch ? 1 : 2);
  return {
      {BillPart::storage, "storage, in GB/s", "storage",
       std::ceil((storage.read_bandwidth + storage.write_bandwidth) / 2 / gigabyte_per_second - 1e-9),
       prices.storage, platform.power.storage},
      {BillPart::storage,
       "storage, in TB",
       "storage_capacity",
       std::ceil(storage.capacity / terabyte - 1e-9),
       prices.per_terabyte,
       {}},
      {BillPart::storage, "storage switches", "storage_switch", switches * sites, prices.per_storage_switch,
       placeholder::switch_power(placeholder::port * placeholder::storage_radix)},
      {BillPart::storage, "storage cables", "storage_cable", cables * sites, prices.per_storage_cable,
       2 * placeholder::module_power(placeholder::port)}};
}

}  // namespace

std::vector<std::pair<std::string, Dollars>> Bill::by_key() const {
  std::vector<std::pair<std::string, Dollars>> sums;
  for (const BillItem& item : items) {
    const std::string key = item.whole_key();
    if (sums.empty() || sums.back().first != key) sums.emplace_back(key, Dollars());
    sums.back().second += item.price();
  }
  return sums;
}

Bill bill_of(const Platform& platform, const BillOfMaterials& parts, int nodes) {
  Bill bill;
  for (const Items& items :
       {node_items(platform, nodes), network_items(platform, parts), storage_items(platform)}) {
    for (const BillItem& item : items) {
      if (item.count == 0) continue;
      bill.items.push_back(item);
      bill.price[item.part] += item.price();
      bill.power[item.part] += item.power();
    }
  }
  return bill;
}

}  // namespace trainsim
