#include "models/fabric/footprint.hpp"

#include <bit>
#include <unordered_map>

#include "models/random.hpp"

namespace trainsim {

Footprints::Footprints(const Fabric& fabric, const FabricState& state)
    : fabric_(fabric), state_(state), onward_(fabric.switches.size()) {
  for (const Trunk& trunk : fabric.trunks) {
    onward_[trunk.lower].emplace_back(trunk.link, trunk.upper);
    if (fabric.switches[trunk.lower].level == fabric.switches[trunk.upper].level)
      onward_[trunk.upper].emplace_back(trunk.link, trunk.lower);
  }
}

Footprint Footprints::of(std::span<const int> gpus) const {
  Footprint footprint;
  const auto note = [&](std::uint64_t value) { footprint.shape = mix(footprint.shape, value); };
  using Numbering = std::unordered_map<int, int>;
  const auto is_new = [&](Numbering& numbering, int part) {
    const auto [entry, added] = numbering.try_emplace(part, numbering.size());
    note(entry->second);
    return added;
  };
  const auto note_link = [&](int index) {
    const Link link = state_.working(fabric_, index);
    note(std::bit_cast<std::uint64_t>(link.bandwidth.value()));
    note(link.cables);
  };
  Numbering nodes, domains, nics, switches, links;  // NOLINT(readability-isolate-declaration)
  std::vector<int> reached;
  for (const int gpu : gpus) {
    const GpuSite& site = fabric_.gpus[gpu];
    is_new(nodes, site.node);
    is_new(domains, site.domain);
    // A stock platform does not say how its hosts are joined.
    if (fabric_.nics.empty() && site.nvlink == absent) note(gpu);
    if (site.nic == absent || !is_new(nics, site.nic)) continue;
    const Nic& nic = fabric_.nics[site.nic];
    note_link(nic.link);
    if (is_new(switches, nic.leaf)) reached.push_back(nic.leaf);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const auto& [link, further] : onward_[reached[next]]) {
      if (!is_new(links, link)) continue;
      note_link(link);
      footprint.links.push_back(link);
      if (is_new(switches, further)) reached.push_back(further);
    }
  }
  return footprint;
}

}  // namespace trainsim
