#include "models/collectives/across_sites.hpp"

#include <algorithm>

#include "models/collectives/algorithms/algorithms.hpp"

namespace trainsim {
namespace {

int swaps_in(Op op) { return op == Op::all_reduce ? 2 : 1; }

/// What one site sends another, for each byte.
double swapped_share(Op op, int sites) { return op == Op::broadcast ? 1 : 1.0 * swaps_in(op) / sites; }

/// Every GPU sends its slice to its like, so all the NICs and many connections share the distance.
Seconds send_slices(const Group& from, const Group& to, double amount, Traffic& traffic) {
  const std::size_t slices = std::max(from.size(), to.size());
  Seconds longest;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    longest =
        std::max(longest, traffic.send(from[slice * from.size() / slices], to[slice * to.size() / slices],
                                       amount / static_cast<double>(slices)));
  }
  return longest;
}

}  // namespace

PortLoad whole_load(const Algorithm& algorithm, Op op, const GroupShape& shape,
                    const Interconnect& interconnect) {
  if (!is_hierarchical(op, shape)) return algorithm.port_load(op, shape, interconnect);
  const GroupShape inner = shape.at_a_site();
  PortLoad load = inner.ranks > 1 ? algorithm.port_load(op, inner, interconnect) : PortLoad();
  load.nic += swapped_share(op, shape.sites) * (shape.sites - 1) / inner.ranks;
  return load;
}

Latency whole_latency(const Algorithm& algorithm, Op op, const GroupShape& shape, Protocol protocol) {
  Latency latency = algorithm.latency(op, inner_shape(op, shape), protocol);
  if (!is_hierarchical(op, shape)) return latency;
  latency.fixed += direct_algorithm.latency(Op::send, shape, protocol).fixed * swaps_in(op);
  latency.network_hops += swaps_in(op);
  return latency;
}

Seconds route_whole(const Algorithm& algorithm, Op op, const GroupLayout& group, Traffic& traffic) {
  if (!is_hierarchical(op, group.shape)) return algorithm.route(op, group, traffic);
  Seconds inside;
  Seconds between;
  for (const GroupLayout& site : group.sites) {
    if (site.shape.ranks > 1) inside = std::max(inside, algorithm.route(op, site, traffic));
    if (op == Op::broadcast && &site != &group.sites.front()) continue;
    for (const GroupLayout& other : group.sites) {
      if (&other != &site)
        between = std::max(between,
                           send_slices(site.gpus, other.gpus, swapped_share(op, group.shape.sites), traffic));
    }
  }
  return inside + between * swaps_in(op);
}

}  // namespace trainsim
