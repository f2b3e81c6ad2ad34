#include "models/fabric/bill_of_materials.hpp"

#include <algorithm>
#include <numeric>

namespace trainsim {
namespace {

/// Every spine has as many cables from each leaf, where that takes less than twice the spines.
int even_spines(int needed, int uplinks) {
  for (int count = needed; count < 2 * needed; ++count) {
    if (uplinks % count == 0) return count;
  }
  return needed;
}

/// Ports that stay empty in the last module of each box.
int empty_ports(int ends, int boxes, int ports_per_module) {
  const auto left_by = [&](int used) {
    return (ports_per_module - used % ports_per_module) % ports_per_module;
  };
  return boxes == 0
             ? 0
             : (boxes - ends % boxes) * left_by(ends / boxes) + ends % boxes * left_by(ends / boxes + 1);
}

void count_modules(BillOfMaterials& bill, const Fabric& fabric, const NetworkSettings& network,
                   const std::vector<SwitchGroup>& groups) {
  const int size = network.ports_per_module;
  for (const Tier tier : {Tier::nic, Tier::spine, Tier::core}) {
    int ports = 2 * bill.cables[tier];
    if (tier == Tier::nic && !fabric.nics.empty())
      ports += empty_ports(bill.cables[tier], fabric.node_count(), size);
    for (const SwitchGroup& group : groups)
      ports += empty_ports(group.cable_ends[tier], group.switches, size);
    bill.modules[tier] = network.copper[tier] ? 0 : ceil_div(ports, size);
  }
}

}  // namespace

std::vector<SwitchGroup> switch_groups(const Fabric& fabric, int switch_radix) {
  const Breakout& breakout = fabric.breakout;
  std::vector<SwitchGroup> groups(fabric.switches.size());
  std::vector<int> leaf_uplinks(groups.size());
  const auto plug = [&](int index, const Link& link) {
    groups[index].cable_ends[link.tier] += link.cables;
    groups[index].ports += link.cables * (link.tier == Tier::nic ? 1 : breakout.uplink_ports);
  };
  for (const Nic& nic : fabric.nics) plug(nic.leaf, fabric.links[nic.link]);
  for (const Trunk& trunk : fabric.trunks) {
    const Link& link = fabric.links[trunk.link];
    // A long-haul link brings its own router ports.
    if (link.tier == Tier::site) continue;
    plug(trunk.lower, link);
    plug(trunk.upper, link);
    ++groups[trunk.upper].below;
    if (link.tier == Tier::spine)
      leaf_uplinks[trunk.upper] = std::gcd(leaf_uplinks[trunk.upper], link.cables / breakout.ports);
  }
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const int sides = fabric.switches[index].level == 0 ? breakout.ports : breakout.planes;
    const auto needed = static_cast<int>(std::ceil(groups[index].ports / sides / switch_radix - 1e-9));
    const bool is_top = groups[index].cable_ends[Tier::core] == 0;
    groups[index].switches = sides * (is_top ? even_spines(needed, leaf_uplinks[index]) : needed);
  }
  return groups;
}

BillOfMaterials bill_of_materials(const Fabric& fabric, const NetworkSettings& network) {
  const int radix = network.switch_radix;
  BillOfMaterials bill;
  bill.switch_radix = radix;
  if (fabric.node_count() == 1 && fabric.largest_domain() == fabric.gpu_count()) return bill;
  bill.planes = fabric.breakout.planes;
  bill.nic_ports = fabric.breakout.ports;
  bill.sites = fabric.site_count();
  Bandwidth between_sites;
  for (const Link& link : fabric.links) {
    if (link.tier == Tier::site) between_sites += link.bandwidth;
    if (link.tier >= Tier::nic && link.tier != Tier::site) bill.cables[link.tier] += link.cables;
  }
  const int pairs = std::max(1, bill.sites * (bill.sites - 1) / 2);
  bill.long_haul_links = pairs * static_cast<int>(std::ceil(between_sites / wavelength / pairs - 1e-9));
  const std::vector<SwitchGroup> groups = switch_groups(fabric, radix);
  const int uplink_radix = std::max(4, static_cast<int>(radix / fabric.breakout.uplink_ports));
  for (std::size_t index = 0; const SwitchGroup& group : groups) {
    const int level = fabric.switches[index++].level;
    (level == 0   ? bill.leaf_switches
     : level == 1 ? bill.spine_switches
                  : bill.core_switches) += group.switches;
    int tiers = level + 1;
    // A core that joins more pods than a switch has ports is itself a non-blocking Clos network.
    for (int reach = uplink_radix; level >= 2 && reach < group.below; reach *= uplink_radix / 2) {
      ++tiers;
      bill.core_switches += 2 * group.switches;
      bill.cables[Tier::core] += group.cable_ends.sum();
    }
    bill.tiers = std::max(bill.tiers, tiers);
  }
  count_modules(bill, fabric, network, groups);
  return bill;
}

}  // namespace trainsim
