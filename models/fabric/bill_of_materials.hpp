#pragma once

#include "models/fabric/fabric.hpp"

namespace trainsim {

/// The scale-out network's parts. NVLink is part of the node.
struct BillOfMaterials {
  int switch_radix = 0;
  int tiers = 0;
  int planes = 1;
  int nic_ports = 1;
  int sites = 1;
  int leaf_switches = 0;
  int spine_switches = 0;
  int core_switches = 0;      ///< With every tier above the third.
  PerEnum<Tier, int> cables;  ///< Inside the sites.
  PerEnum<Tier, int> modules;
  int long_haul_links = 0;

  int switches() const { return leaf_switches + spine_switches + core_switches; }
  /// Cable ends, whatever they plug into.
  int transceivers() const { return 2 * cables.sum(); }
  bool operator==(const BillOfMaterials&) const = default;
};

/// What is behind one vertex of the fabric, over all its leaves or planes.
struct SwitchGroup {
  PerEnum<Tier, int> cable_ends;
  double ports = 0;  ///< In NIC ports.
  int below = 0;     ///< Vertices that it joins.
  int switches = 0;
};

std::vector<SwitchGroup> switch_groups(const Fabric& fabric, int switch_radix);
BillOfMaterials bill_of_materials(const Fabric& fabric, const NetworkSettings& network);

}  // namespace trainsim
