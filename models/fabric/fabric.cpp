#include "models/fabric/fabric.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <boost/range/adaptor/reversed.hpp>

namespace trainsim {

std::vector<std::vector<int>> Fabric::gpus_by_domain() const {
  std::vector<std::vector<int>> domains;
  for (int gpu = 0; gpu < gpu_count(); ++gpu) {
    domains.resize(std::max<std::size_t>(domains.size(), gpus[gpu].domain + 1));
    domains[gpus[gpu].domain].push_back(gpu);
  }
  return domains;
}

int Fabric::largest_domain() const {
  std::vector<int> sizes(gpus.size());
  for (const GpuSite& site : gpus) ++sizes[site.domain];
  return std::ranges::max(sizes);
}

std::vector<int> Fabric::pod_of_each_node() const {
  boost::disjoint_sets_with_storage<> pods(switches.size());
  for (const Trunk& trunk : trunks) {
    if (links[trunk.link].tier == Tier::spine) pods.union_set(trunk.lower, trunk.upper);
  }
  std::vector<int> numbers(node_count());
  for (const GpuSite& site : boost::adaptors::reverse(gpus)) {
    if (site.nic != absent) numbers[site.node] = pods.find_set(nics[site.nic].leaf);
  }
  return numbers;
}

Bandwidth Fabric::fastest(Tier tier) const {
  Bandwidth found;
  for (const Link& link : links) found = link.tier == tier ? std::max(found, link.bandwidth) : found;
  return found;
}

int Fabric::add_link(const Link& link) {
  links.push_back(link);
  return static_cast<int>(links.size()) - 1;
}

int Fabric::add_switch(std::string name, int level) {
  switches.push_back({std::move(name), level});
  return static_cast<int>(switches.size()) - 1;
}

void Fabric::add_trunk(int lower, int upper, Bandwidth bandwidth, int cables) {
  const Tier tier = switches[lower].level == 0 ? Tier::spine : Tier::core;
  trunks.push_back({add_link({bandwidth, cable_latency, cables, tier}), lower, upper});
}

void Fabric::derive_levels() {
  std::vector<std::vector<int>> neighbours(switches.size());
  for (const Trunk& trunk : trunks) {
    if (links[trunk.link].tier == Tier::site) continue;
    neighbours[trunk.lower].push_back(trunk.upper);
    neighbours[trunk.upper].push_back(trunk.lower);
  }
  for (Switch& each : switches) each.level = absent;
  std::vector<int> reached;
  const auto reach = [&](int index, int level) {
    if (switches[index].level != absent) return;
    switches[index].level = level;
    reached.push_back(index);
  };
  for (const Nic& nic : nics) reach(nic.leaf, 0);
  for (std::size_t next = 0; next < reached.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const int from = reached[next];
    for (const int neighbour : neighbours[from]) reach(neighbour, switches[from].level + 1);
  }
  for (Switch& each : switches) each.level = std::max(each.level, 0);
  for (Trunk& trunk : trunks) {
    if (links[trunk.link].tier == Tier::site) continue;
    if (switches[trunk.lower].level > switches[trunk.upper].level) std::swap(trunk.lower, trunk.upper);
    links[trunk.link].tier = switches[trunk.lower].level == 0 ? Tier::spine : Tier::core;
  }
}

}  // namespace trainsim
