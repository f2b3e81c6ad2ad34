#pragma once

#include "models/collectives/algorithm.hpp"
// A collective over several sites runs inside each, and the sites swap only their slices of the result.

namespace trainsim {

inline bool is_hierarchical(Op op, const GroupShape& shape) { return shape.sites > 1 && op <= Op::broadcast; }

/// The shape that the algorithm itself runs on.
inline GroupShape inner_shape(Op op, const GroupShape& shape) {
  return is_hierarchical(op, shape) ? shape.at_a_site() : shape;
}

/// The algorithm's own, with the swap if there is one.
PortLoad whole_load(const Algorithm& algorithm, Op op, const GroupShape& shape,
                    const Interconnect& interconnect);
Latency whole_latency(const Algorithm& algorithm, Op op, const GroupShape& shape, Protocol protocol);
Seconds route_whole(const Algorithm& algorithm, Op op, const GroupLayout& group, Traffic& traffic);

}  // namespace trainsim
