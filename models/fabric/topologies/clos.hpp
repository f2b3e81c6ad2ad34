#pragma once

#include "models/fabric/blueprint.hpp"

namespace trainsim {

/// A leaf for each NIC position, and spines that join all of them.
std::vector<int> wire_rail_optimized(const Blueprint& blueprint, int first_node, Fabric& fabric);
/// All the NICs of a node on one leaf.
std::vector<int> wire_top_of_rack(const Blueprint& blueprint, int first_node, Fabric& fabric);
/// A separate network for each NIC position.
std::vector<int> wire_rail_only(const Blueprint& blueprint, int first_node, Fabric& fabric);

}  // namespace trainsim
