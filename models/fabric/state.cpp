#include "models/fabric/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "models/fabric/bill_of_materials.hpp"

namespace trainsim {
namespace {

std::vector<int> vertices_of(const Fabric& fabric, SwitchTier tier) {
  std::vector<int> vertices;
  for (int index = 0; index < std::ssize(fabric.switches); ++index) {
    if (std::min(fabric.switches[index].level, 2) == static_cast<int>(tier)) vertices.push_back(index);
  }
  return vertices;
}

/// Those that are on one of the link's `sides`.
void add_cables(std::vector<Cable>& cables, const Fabric& fabric, int link, int side = 0, int sides = 1) {
  const int count = fabric.links[link].cables / sides;
  for (int index = 0; index < count; ++index) cables.push_back({link, side * count + index});
}

int site_of_switch(const Fabric& fabric, int index) {
  while (fabric.switches[index].level > 0) {
    index =
        std::ranges::find_if(fabric.trunks, [&](const Trunk& trunk) {
          return trunk.upper == index && fabric.switches[trunk.lower].level < fabric.switches[index].level;
        })->lower;
  }
  for (int gpu = 0; gpu < fabric.gpu_count(); ++gpu) {
    if (fabric.gpus[gpu].nic != absent && fabric.nics[fabric.gpus[gpu].nic].leaf == index)
      return fabric.site_of(gpu);
  }
  return absent;
}

std::vector<Cable> cables_of_leaf(const Fabric& fabric, int number) {
  const int ports = fabric.breakout.ports;
  const int leaf = vertices_of(fabric, SwitchTier::leaf)[number / ports];
  std::vector<Cable> cables = cables_above(fabric, Tier::spine, number);
  for (const Nic& nic : fabric.nics) {
    if (nic.leaf == leaf) add_cables(cables, fabric, nic.link, number % ports, ports);
  }
  return cables;
}

/// Each leaf or pod deals its cables evenly over the switches of the plane.
std::vector<Cable> cables_of_share(const Fabric& fabric, int vertex, const SwitchGroup& group, int number) {
  const int in_plane = group.switches / fabric.breakout.planes;
  std::vector<Cable> cables;
  std::int64_t neighbour = 0;
  for (const Trunk& trunk : fabric.trunks) {
    const Link& link = fabric.links[trunk.link];
    if (link.tier == Tier::site || (trunk.upper != vertex && trunk.lower != vertex)) continue;
    const std::int64_t turns = trunk.upper == vertex ? group.below : 1;
    const std::int64_t turn = trunk.upper == vertex ? neighbour++ : 0;
    const int on_side = link.cables / fabric.breakout.sides(link.tier);
    for (int index = 0; index < link.cables; ++index) {
      const std::int64_t plane = std::int64_t{index} * fabric.breakout.planes / link.cables;
      if (plane * in_plane + (index % on_side * turns + turn) * in_plane / (on_side * turns) == number)
        cables.push_back({trunk.link, index});
    }
  }
  return cables;
}

}  // namespace

double FabricState::speed(Cable cable) const {
  const auto found = speeds_.find(cable.link);
  return found == speeds_.end() ? 1 : found->second[cable.index];
}

int FabricState::degraded_cables() const {
  std::ptrdiff_t count = 0;
  for (const auto& [link, speeds] : speeds_)
    count += std::ranges::count_if(speeds, [](double speed) { return speed < 1; });
  return static_cast<int>(count);
}

Link FabricState::working(const Fabric& fabric, int link) const {
  Link left = fabric.links[link];
  if (const auto found = speeds_.find(link); found != speeds_.end()) {
    const std::vector<double>& speeds = found->second;
    left.bandwidth *= std::accumulate(speeds.begin(), speeds.end(), 0.0) / std::ssize(speeds);
    left.cables -= static_cast<int>(std::ranges::count(speeds, 0));
  }
  return left;
}

void FabricState::slow_down(const Fabric& fabric, Cable cable, double factor) {
  speeds_.try_emplace(cable.link, fabric.links[cable.link].cables, 1.0).first->second[cable.index] *= factor;
}

void FabricState::slow_down(const Fabric& fabric, int link, double factor) {
  for (int index = 0; index < fabric.links[link].cables; ++index) slow_down(fabric, {link, index}, factor);
}

int places_below(const Fabric& fabric, Tier tier) {
  if (tier == Tier::nic) return fabric.node_count();
  if (tier == Tier::site) return fabric.site_count();
  return static_cast<int>(tier == Tier::spine
                              ? std::ssize(vertices_of(fabric, SwitchTier::leaf)) * fabric.breakout.ports
                              : std::ssize(vertices_of(fabric, SwitchTier::spine)));
}

std::vector<Cable> cables_above(const Fabric& fabric, Tier tier, int place) {
  std::vector<Cable> cables;
  if (tier == Tier::nic) {
    for (const GpuSite& site : fabric.gpus) {
      if (site.node != place || site.nic == absent) continue;
      const int link = fabric.nics[site.nic].link;
      if (std::ranges::count(cables, link, &Cable::link) == 0) add_cables(cables, fabric, link);
    }
    return cables;
  }
  const int sides = tier == Tier::spine ? fabric.breakout.ports : 1;
  const std::vector<int> vertices =
      vertices_of(fabric, tier == Tier::spine ? SwitchTier::leaf : SwitchTier::spine);
  const auto starts_here = [&](const Trunk& trunk) {
    if (tier != Tier::site) return trunk.lower == vertices[place / sides];
    return site_of_switch(fabric, trunk.lower) == place || site_of_switch(fabric, trunk.upper) == place;
  };
  for (const Trunk& trunk : fabric.trunks) {
    if (fabric.links[trunk.link].tier == tier && starts_here(trunk))
      add_cables(cables, fabric, trunk.link, place % sides, sides);
  }
  return cables;
}

std::string place_of_switch(const Fabric& fabric, int vertex) {
  const int level = fabric.switches[vertex].level;
  const std::vector<int> vertices = vertices_of(fabric, level == 0 ? SwitchTier::leaf : SwitchTier::spine);
  const auto number = std::ranges::find(vertices, vertex) - vertices.begin();
  const std::string place = level == 0   ? fmt::format("leaf {}", number * fabric.breakout.ports)
                            : level == 1 ? fmt::format("pod {}", number)
                                         : "the core";
  return fabric.site_count() > 1 ? fmt::format("{} at site {}", place, site_of_switch(fabric, vertex))
                                 : place;
}

int first_switch_of(const Fabric& fabric, int switch_radix, SwitchTier tier, int vertex) {
  const std::vector<SwitchGroup> groups = switch_groups(fabric, switch_radix);
  int count = 0;
  for (const int earlier : vertices_of(fabric, tier)) {
    if (earlier < vertex)
      count += tier == SwitchTier::leaf ? fabric.breakout.ports : groups[earlier].switches;
  }
  return count;
}

int switches_in(const Fabric& fabric, int switch_radix, SwitchTier tier) {
  return first_switch_of(fabric, switch_radix, tier, static_cast<int>(fabric.switches.size()));
}

std::vector<Cable> cables_of_switch(const Fabric& fabric, int switch_radix, SwitchTier tier, int number) {
  if (tier == SwitchTier::leaf) return cables_of_leaf(fabric, number);
  const std::vector<SwitchGroup> groups = switch_groups(fabric, switch_radix);
  for (const int vertex : vertices_of(fabric, tier)) {
    if (number < groups[vertex].switches) return cables_of_share(fabric, vertex, groups[vertex], number);
    number -= groups[vertex].switches;
  }
  return {};
}

}  // namespace trainsim
