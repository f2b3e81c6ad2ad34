#include "models/fabric/blueprint.hpp"

#include <algorithm>
#include <bit>

#include "models/fabric/topologies/clos.hpp"

namespace trainsim {
namespace {

constexpr std::array topology_table{
    Topology{"rail-optimized", wire_rail_optimized},
    Topology{"top-of-rack", wire_top_of_rack},
    Topology{"rail-only", wire_rail_only},
};

/// PCIe 5.0 x16. A faster NIC is taken to come with a faster slot.
constexpr Bandwidth pcie_bandwidth = 64 * gigabyte_per_second;

/// Each top switch is joined to its like at every other site.
void join_sites(const Sites& sites, const std::vector<std::vector<int>>& tops, Fabric& fabric) {
  const Bandwidth each = sites.bandwidth / std::ssize(tops.front());
  const Link link{each, cable_latency + fibre_latency * sites.kilometres,
                  static_cast<int>(std::ceil(each / wavelength - 1e-9)), Tier::site};
  for (int site = 0; site < sites.count; ++site) {
    for (int other = site + 1; other < sites.count; ++other) {
      for (std::size_t top = 0; top < tops[site].size(); ++top)
        fabric.trunks.push_back({fabric.add_link(link), tops[site][top], tops[other][top]});
    }
  }
}

}  // namespace

std::span<const Topology> topologies() { return topology_table; }

void add_node(Fabric& fabric, const NodeDesign& design, std::string name, int first_domain) {
  const int node = static_cast<int>(fabric.node_names.size());
  const int first_nic = static_cast<int>(fabric.nics.size());
  fabric.node_names.push_back(std::move(name));
  for (int index = 0; index < design.gpus; ++index) {
    GpuSite site{.node = node,
                 .domain = first_domain + index / design.nvlink_domain,
                 .nic = first_nic + index * design.nics / design.gpus};
    if (design.nvlink_domain > 1)
      site.nvlink = fabric.add_link({design.nvlink_bandwidth, Seconds(), 1, Tier::nvlink});
    site.pcie = fabric.add_link({std::max(pcie_bandwidth, design.nic_bandwidth), Seconds(), 1, Tier::pcie});
    fabric.gpus.push_back(site);
  }
  for (int index = 0; index < design.nics; ++index) {
    fabric.nics.push_back(
        {.link = fabric.add_link({design.nic_bandwidth, cable_latency, design.ports, Tier::nic})});
  }
}

int Blueprint::nodes_in_domain() const {
  const int room = std::max(1, node.nvlink_domain / node.gpus);
  if (nodes_per_domain || site_nodes() <= room) return nodes_per_domain.value_or(room);
  const auto segment = static_cast<int>(std::bit_floor(static_cast<unsigned>(room)));
  int filled = room;
  while (filled > segment && site_nodes() % filled != 0) --filled;
  return filled;
}

Fabric build_fabric(const Blueprint& blueprint) {
  const NodeDesign& design = blueprint.node;
  Fabric fabric;
  fabric.links.reserve(static_cast<std::size_t>(blueprint.nodes) * (2 * design.gpus + design.nics + 1));
  fabric.breakout = blueprint.breakout();
  const int site_nodes = blueprint.site_nodes();
  const int domain_gpus = std::min(design.nvlink_domain, blueprint.nodes_in_domain() * design.gpus);
  const int site_domains = ceil_div(site_nodes * design.gpus, domain_gpus);
  for (int node = 0; node < blueprint.nodes; ++node) {
    const int site = node / site_nodes;
    add_node(fabric, design, "node" + std::to_string(node),
             site * site_domains + node % site_nodes * design.gpus / domain_gpus);
    if (blueprint.sites.count > 1) fabric.site_of_node.push_back(site);
  }
  std::vector<std::vector<int>> tops(blueprint.sites.count);
  for (int site = 0; site < blueprint.sites.count; ++site)
    tops[site] = blueprint.topology->wire(blueprint, site * site_nodes, fabric);
  if (blueprint.sites.count > 1) join_sites(blueprint.sites, tops, fabric);
  return fabric;
}

}  // namespace trainsim
