#include "models/collectives/algorithms/algorithms.hpp"

namespace trainsim {
namespace {

constexpr Microseconds ring_start{{6.6, 14, 8.4}};
constexpr Microseconds ring_nvlink_hop{{0.6, 1.9, 3.4}};
constexpr Microseconds ring_network_hop{{2.7, 4.0, 14}};
constexpr Microseconds ring_fill{{0, 12, 25}};
// Rings that leave the domain run on fewer channels.
constexpr double multi_domain_ring_efficiency = 0.78;

bool ring_supports(Op op, const GroupShape& /*shape*/, const Interconnect& /*interconnect*/) {
  return op <= Op::broadcast;
}

/// Each ring enters a domain by one NIC and leaves by one, so a head receives that ring's share from outside.
/// A domain with more GPUs than rings is taken to do as well: it could run as several smaller ones.
double ring_nvlink_share(const GroupShape& shape) {
  if (!shape.crosses_network()) return 1;
  return shape.per_domain == shape.rails || shape.rails == most_rails ? 1 - 1.0 / shape.rails : 1;
}

PortLoad ring_load(Op op, const GroupShape& shape, const Interconnect& /*interconnect*/) {
  const double sent = bus_factor(op, shape.ranks);
  if (shape.crosses_network()) {
    return {sent * ring_nvlink_share(shape), sent / shape.rails, multi_domain_ring_efficiency};
  }
  const double copied = (op == Op::all_reduce ? 0.5 : 1) * own_slice_cost / shape.ranks;
  return {sent, 0, sent / (sent + copied)};
}

Latency ring_latency(Op op, const GroupShape& shape, Protocol protocol) {
  const int laps = op == Op::all_reduce ? 2 : 1;
  const double network_hops = laps * (shape.domains - 1);
  const double local_hops = laps * (shape.ranks - 1) - network_hops;
  const Seconds hops =
      (local_hops * ring_nvlink_hop[protocol] + network_hops * ring_network_hop[protocol]) * microsecond;
  const double fill = ring_fill[protocol] + 0.5 * local_hops * ring_nvlink_hop[protocol];
  // On channels that are alike, a rank passes a broadcast on and is done, so calls in a row pay for one hop.
  if (op == Op::broadcast && shape.is_even) {
    const Microseconds& hop = shape.crosses_network() ? ring_network_hop : ring_nvlink_hop;
    return {(ring_start[protocol] + hop[protocol]) * microsecond, std::min(network_hops, 1.0),
            fill * microsecond};
  }
  return {ring_start[protocol] * microsecond + hops, network_hops, fill * microsecond};
}

Seconds route_ring(Op op, const GroupLayout& group, Traffic& traffic) {
  const GroupShape& shape = group.shape;
  const double sent = bus_factor(op, shape.ranks);
  Seconds lap;
  Seconds shortest = op == Op::broadcast || !shape.crosses_network() ? Seconds() : forever;
  for (int index = 0; index < shape.domains; ++index) {
    const auto& domain = group.domains[index];
    for (int member = 0; member < std::ssize(domain); ++member) {
      const bool is_head = shape.crosses_network() && member < shape.rails;
      traffic.exchange_in_domain(domain[member],
                                 sent * (is_head ? 1 - 1.0 / shape.rails : ring_nvlink_share(shape)));
    }
    // A broadcast stops at the last rank.
    if (!shape.crosses_network() || (op == Op::broadcast && index + 1 == shape.domains)) continue;
    const auto& next = group.domains[(index + 1) % shape.domains];
    Seconds hop;
    for (int rail = 0; rail < shape.rails; ++rail)
      hop = std::max(hop, traffic.send(domain[rail], next[rail], sent / shape.rails));
    lap += hop;
    shortest = std::min(shortest, hop);
  }
  // A chunk takes every hop but one.
  return op == Op::broadcast && shape.is_even ? Seconds() : (lap - shortest) * (op == Op::all_reduce ? 2 : 1);
}

}  // namespace

const Algorithm ring_algorithm{"ring", true, ring_supports, ring_load, ring_latency, route_ring};

}  // namespace trainsim
