#pragma once

#include "models/fabric/blueprint.hpp"

namespace trainsim {

/// A leaf for each NIC position, and spines that join all of them.
void wire_rail_optimized(const Blueprint& blueprint, Fabric& fabric);
/// All the NICs of a node on one leaf.
void wire_top_of_rack(const Blueprint& blueprint, Fabric& fabric);
/// A separate network for each NIC position.
void wire_rail_only(const Blueprint& blueprint, Fabric& fabric);

}  // namespace trainsim
