#pragma once

#include "models/fabric/fabric.hpp"

namespace trainsim {

/// The scale-out network's parts. NVLink is part of the node.
struct BillOfMaterials {
  int switch_radix = 0;
  int tiers = 0;
  int leaf_switches = 0;
  int spine_switches = 0;
  int core_switches = 0;  ///< With every tier above the third.
  PerEnum<Tier, int> cables;

  int switches() const { return leaf_switches + spine_switches + core_switches; }
  int transceivers() const { return 2 * cables.sum(); }
  bool operator==(const BillOfMaterials&) const = default;
};

BillOfMaterials bill_of_materials(const Fabric& fabric, int switch_radix);

}  // namespace trainsim
