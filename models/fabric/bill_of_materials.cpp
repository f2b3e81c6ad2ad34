#include "models/fabric/bill_of_materials.hpp"

#include <algorithm>

namespace trainsim {

BillOfMaterials bill_of_materials(const Fabric& fabric, int switch_radix) {
  BillOfMaterials bill;
  bill.switch_radix = switch_radix;
  for (const Link& link : fabric.links) {
    if (link.tier >= Tier::nic) bill.cables[link.tier] += link.cables;
  }
  std::vector<int> ports(fabric.switches.size());
  std::vector<int> children(fabric.switches.size());
  for (const Nic& nic : fabric.nics) ports[nic.leaf] += fabric.links[nic.link].cables;
  for (const Trunk& trunk : fabric.trunks) {
    ports[trunk.lower] += fabric.links[trunk.link].cables;
    ports[trunk.upper] += fabric.links[trunk.link].cables;
    ++children[trunk.upper];
  }
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const int level = fabric.switches[index].level;
    const int boxes = ceil_div(ports[index], switch_radix);
    (level == 0 ? bill.leaf_switches : level == 1 ? bill.spine_switches : bill.core_switches) += boxes;
    int tiers = level + 1;
    // A core that joins more pods than a switch has ports is itself a non-blocking Clos network.
    for (int reach = switch_radix; level >= 2 && reach < children[index]; reach *= switch_radix / 2) {
      ++tiers;
      bill.core_switches += 2 * boxes;
      bill.cables[Tier::core] += ports[index];
    }
    bill.tiers = std::max(bill.tiers, tiers);
  }
  return bill;
}

}  // namespace trainsim
