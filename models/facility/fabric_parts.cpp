#include "models/facility/fabric_parts.hpp"

#include "models/fabric/placement.hpp"
#include "models/fabric/traffic.hpp"
#include "models/input_error.hpp"

namespace trainsim {
namespace {

/// A link on the way up from a NIC.
struct Hop {
  int link;
  int reached;    ///< The switch at its top.
  int cables_up;  ///< In all the links of its tier from the same NIC or switch.
};

std::optional<Hop> hop_of_part(const Fabric& fabric, FabricPart part, int gpu) {
  if (fabric.gpus[gpu].nic == absent) return std::nullopt;
  const Nic& nic = fabric.nics[fabric.gpus[gpu].nic];
  PerEnum<Tier, std::optional<Hop>> hops;
  hops[Tier::nic] = {nic.link, nic.leaf, fabric.links[nic.link].cables};
  int reached = nic.leaf;
  for (const Tier tier : {Tier::spine, Tier::core, Tier::site}) {
    std::optional<Hop>& hop = hops[tier];
    for (const Trunk& trunk : fabric.trunks) {
      const Link& link = fabric.links[trunk.link];
      if (link.tier != tier || (trunk.lower != reached && (tier != Tier::site || trunk.upper != reached)))
        continue;
      if (!hop) hop = {trunk.link, trunk.upper, 0};
      hop->cables_up += link.cables;
    }
    if (hop) reached = hop->reached;
  }
  constexpr PerEnum<FabricPart, Tier> tiers{
      {Tier::nic, Tier::spine, Tier::core, Tier::site, Tier::nic, Tier::spine, Tier::core}};
  return hops[tiers[part]];
}

std::vector<Cable> cables_of_part(const Platform& platform, FabricPart part, int gpu) {
  const Fabric& fabric = platform.fabric;
  const std::optional<Hop> hop = hop_of_part(fabric, part, gpu);
  if (!hop) return {};
  if (part < FabricPart::leaf) return {{hop->link, fabric.links[hop->link].cables - 1}};
  const int radix = platform.network.switch_radix;
  const auto tier = static_cast<SwitchTier>(static_cast<int>(part) - static_cast<int>(FabricPart::leaf));
  return cables_of_switch(fabric, radix, tier, first_switch_of(fabric, radix, tier, hop->reached));
}

double share_carried(const Platform& platform, FabricPart part, int gpu) {
  const std::optional<Hop> hop = hop_of_part(platform.fabric, part, gpu);
  if (!hop) return 1;
  return static_cast<double>(
             std::ranges::count(cables_of_part(platform, part, gpu), hop->link, &Cable::link)) /
         hop->cables_up;
}

/// The GPU of the middle rank sends to others, one domain away and then ever twice as far.
bool is_cut_in_two(const Platform& platform, const FabricState& state, const std::vector<int>& gpus) try {
  NetworkSettings unhashed = platform.network;
  unhashed.routing = Routing::adaptive;
  Traffic traffic(platform.fabric, unhashed, state, 0);
  const std::size_t ranks = gpus.size();
  const std::size_t nearest = std::clamp<std::size_t>(ranks - 1, 1, platform.fabric.largest_domain());
  for (std::size_t distance = nearest; distance < ranks; distance *= 2) {
    for (const std::size_t other : {ranks / 2 + distance, ranks / 2 + ranks - distance})
      traffic.send(typical_gpu(gpus), gpus[other % ranks], 1);
  }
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

Fleet fleet_for(const Failures& failures, const Platform& platform, const std::vector<int>& gpus) {
  Fleet fleet = describe_fleet(platform.fabric, gpus);
  if (!failures.follow_wiring()) return fleet;
  const BillOfMaterials bill = platform.parts();
  const PerEnum<FabricPart, int> counts{{bill.cables[Tier::nic], bill.cables[Tier::spine],
                                         bill.cables[Tier::core], bill.long_haul_links, bill.leaf_switches,
                                         bill.spine_switches, bill.core_switches}};
  const double share = 1.0 * fleet.nodes() / platform.fabric.node_count();
  const auto leaves = static_cast<double>(std::ranges::count(platform.fabric.switches, 0, &Switch::level));
  for (const FabricPart part : all_of<FabricPart>()) {
    if (counts[part] == 0) continue;
    PartsInUse& parts = fleet.parts[part];
    parts.count = counts[part] * (part == FabricPart::leaf ? fleet.count(Scope::leaf) / leaves : share);
    parts.is_vital = !platform.stock_xml.empty() ||
                     is_cut_in_two(platform, without_part(platform, part, typical_gpu(gpus)), gpus);
    if (!parts.is_vital) parts.carries = share_carried(platform, part, typical_gpu(gpus));
  }
  return fleet;
}

Fleet whole_fleet(const Failures& failures, const Platform& platform) {
  return fleet_for(failures, platform, place_ranks(platform.fabric, {platform.fabric.gpu_count()}));
}

}  // namespace trainsim
