#include "models/facility/fabric_parts.hpp"

#include "models/fabric/traffic.hpp"
#include "models/input_error.hpp"

namespace trainsim {
namespace {

std::vector<Cable> cables_of_part(const Platform& platform, FabricPart part, int gpu) {
  const Fabric& fabric = platform.fabric;
  if (fabric.gpus[gpu].nic == absent) return {};
  const Nic& nic = fabric.nics[fabric.gpus[gpu].nic];
  // The way up from the NIC: each tier's link, and the switch that it reaches.
  PerEnum<Tier, std::optional<std::pair<int, int>>> hops;
  hops[Tier::nic] = {nic.link, nic.leaf};
  int reached = nic.leaf;
  for (const Tier tier : {Tier::spine, Tier::core, Tier::site}) {
    const auto trunk = std::ranges::find_if(fabric.trunks, [&](const Trunk& each) {
      return fabric.links[each.link].tier == tier &&
             (each.lower == reached || (tier == Tier::site && each.upper == reached));
    });
    if (trunk != fabric.trunks.end()) hops[tier] = {trunk->link, reached = trunk->upper};
  }
  constexpr PerEnum<FabricPart, Tier> tiers{
      {Tier::nic, Tier::spine, Tier::core, Tier::site, Tier::nic, Tier::spine, Tier::core}};
  const auto& hop = hops[tiers[part]];
  if (!hop) return {};
  if (part < FabricPart::leaf) return {{hop->first, fabric.links[hop->first].cables - 1}};
  const int radix = platform.network.switch_radix;
  const auto tier = static_cast<SwitchTier>(static_cast<int>(part) - static_cast<int>(FabricPart::leaf));
  return cables_of_switch(fabric, radix, tier, first_switch_of(fabric, radix, tier, hop->second));
}

/// Every GPU sends to one of the next domain.
bool is_cut_in_two(const Platform& platform, const FabricState& state, const std::vector<int>& gpus) try {
  NetworkSettings unhashed = platform.network;
  unhashed.routing = Routing::adaptive;
  Traffic traffic(platform.fabric, unhashed, state, 0);
  const std::size_t distance = std::min<std::size_t>(platform.fabric.largest_domain(), gpus.size() - 1);
  for (std::size_t rank = 0; rank < gpus.size(); ++rank)
    traffic.send(gpus[rank], gpus[(rank + distance) % gpus.size()], 1);
  return false;
} catch (const InputError&) {
  return true;
}

}  // namespace

FabricState without_part(const Platform& platform, FabricPart part, int gpu) {
  FabricState state = platform.state;
  for (const Cable cable : cables_of_part(platform, part, gpu)) state.slow_down(platform.fabric, cable, 0);
  return state;
}

PerEnum<FabricPart, PartsInUse> parts_in_use(const Platform& platform, const Fleet& fleet,
                                             const std::vector<int>& gpus, int typical_gpu) {
  const BillOfMaterials bill = platform.parts();
  const PerEnum<FabricPart, int> counts{{bill.cables[Tier::nic], bill.cables[Tier::spine],
                                         bill.cables[Tier::core], bill.long_haul_links, bill.leaf_switches,
                                         bill.spine_switches, bill.core_switches}};
  const double share = 1.0 * fleet.nodes() / platform.fabric.node_count();
  const auto leaves = static_cast<double>(std::ranges::count(platform.fabric.switches, 0, &Switch::level));
  PerEnum<FabricPart, PartsInUse> parts;
  for (const FabricPart part : all_of<FabricPart>()) {
    if (counts[part] == 0) continue;
    parts[part] = {counts[part] * (part == FabricPart::leaf ? fleet.count(Scope::leaf) / leaves : share),
                   !platform.stock_xml.empty() ||
                       is_cut_in_two(platform, without_part(platform, part, typical_gpu), gpus)};
  }
  return parts;
}

}  // namespace trainsim
