#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "models/fabric/fabric.hpp"

namespace trainsim {

struct Topology;

/// What is inside a node and an NVLink domain.
struct NodeDesign {
  int gpus = 8;
  int nvlink_domain = 8;
  int nics = 8;
  Bandwidth nvlink_bandwidth;
  Bandwidth nic_bandwidth;
  int ports = 1;  ///< Of each NIC.

  Bandwidth port_speed() const { return nic_bandwidth / ports; }
};

/// Each site has an equal share of the nodes on a fabric of its own, and links to every other.
struct Sites {
  int count = 1;
  double kilometres = 0;
  Bandwidth bandwidth;  ///< Between each pair.
};

/// The part of a blueprint that decides the wiring.
struct Blueprint {
  int nodes = 1;
  NodeDesign node;
  std::optional<int> nodes_per_domain;  ///< In use, where a domain has room for several.
  const Topology* topology = nullptr;
  int switch_radix = 64;
  double oversubscription = 1;
  double pod_oversubscription = 1;
  std::optional<int> nodes_per_leaf;
  std::optional<int> gpus_per_pod;
  int planes = 1;
  std::optional<Bandwidth> uplink_bandwidth;
  Sites sites;

  int site_nodes() const { return nodes / sites.count; }
  /// Operators fill a rack with a power of two of working nodes, so that no group has to leave it, and keep
  /// any others as spares.
  int nodes_in_domain() const;
  Breakout breakout() const {
    return {node.ports, planes, uplink_bandwidth ? *uplink_bandwidth / node.port_speed() : 1};
  }
};

struct Topology {
  std::string_view name;
  /// Adds one site's switches and trunks, and gives its NICs their leaves and rails. Returns its top
  /// switches.
  std::vector<int> (*wire)(const Blueprint&, int first_node, Fabric&);
};

/// The first is the default.
std::span<const Topology> topologies();

/// Appends a node whose NICs have no leaf yet. It joins NVLink domain `first_domain`, and the next ones if
/// it holds several.
void add_node(Fabric& fabric, const NodeDesign& design, std::string name, int first_domain);

Fabric build_fabric(const Blueprint& blueprint);

}  // namespace trainsim
