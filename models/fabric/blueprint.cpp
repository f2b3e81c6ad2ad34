#include "models/fabric/blueprint.hpp"

#include <algorithm>
#include <array>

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
    fabric.nics.push_back({.link = fabric.add_link({design.nic_bandwidth, cable_latency, 1, Tier::nic})});
  }
}

Fabric build_fabric(const Blueprint& blueprint) {
  const NodeDesign& design = blueprint.node;
  Fabric fabric;
  fabric.links.reserve(static_cast<std::size_t>(blueprint.nodes) * (2 * design.gpus + design.nics + 1));
  for (int node = 0; node < blueprint.nodes; ++node) {
    add_node(fabric, design, "node" + std::to_string(node), node * design.gpus / design.nvlink_domain);
  }
  blueprint.topology->wire(blueprint, fabric);
  return fabric;
}

}  // namespace trainsim
