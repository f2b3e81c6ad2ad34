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
};

/// The part of a blueprint that decides the wiring.
struct Blueprint {
  int nodes = 1;
  NodeDesign node;
  const Topology* topology = nullptr;
  int switch_radix = 64;
  double oversubscription = 1;
  double pod_oversubscription = 1;
  std::optional<int> nodes_per_leaf;
  std::optional<int> gpus_per_pod;
};

struct Topology {
  std::string_view name;
  /// Adds the switches and trunks, and gives every NIC its leaf and rail.
  void (*wire)(const Blueprint&, Fabric&);
};

/// The first is the default.
std::span<const Topology> topologies();

/// Appends a node whose NICs have no leaf yet. It joins NVLink domain `first_domain`, and the next ones if
/// it holds several.
void add_node(Fabric& fabric, const NodeDesign& design, std::string name, int first_domain);

Fabric build_fabric(const Blueprint& blueprint);

}  // namespace trainsim
