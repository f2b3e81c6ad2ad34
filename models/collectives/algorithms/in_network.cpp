#include <algorithm>

#include "models/collectives/algorithms/algorithms.hpp"

// SHARP: the fabric's switches reduce and multicast, so an all-reduce sends each byte once, not twice.
namespace trainsim {
namespace {

constexpr Seconds collnet_local_hop = 3.7 * microsecond;
constexpr Seconds collnet_network_hop = 31 * microsecond;

bool in_network_supports(Op op, const GroupShape& shape, const Interconnect& interconnect) {
  // Each rail reduces its own slice.
  return op <= Op::reduce_scatter && interconnect.network.in_network_reduction && shape.crosses_network() &&
         shape.is_even;
}

PortLoad in_network_load(Op op, const GroupShape& shape, const Interconnect& interconnect) {
  // Inside a domain the NVSwitch does the work if it can; otherwise GPUs exchange slices directly.
  const double load = multicast_load(op, shape.per_domain);
  const double multicast = interconnect.gpu->nvls_efficiency;
  const double direct = shape.per_domain == 1 ? 1 : load / bus_factor(op, shape.per_domain);
  return {load, 1.0 / shape.rails, multicast > 0 ? multicast : std::min(direct, 1.0)};
}

Latency in_network_latency(Op /*op*/, const GroupShape& shape, Protocol /*protocol*/) {
  const Seconds path =
      2 * (collnet_local_hop + 0.4 * (shape.per_domain - 1) * microsecond) + collnet_network_hop;
  return {path, 1, 3 * path};
}

Seconds route_in_network(Op op, const GroupLayout& group, Traffic& traffic) {
  for (const auto& domain : group.domains) {
    for (const int gpu : domain)
      traffic.exchange_in_domain(gpu, multicast_load(op, static_cast<double>(domain.size())));
  }
  for (int rail = 0; group.shape.crosses_network() && rail < group.shape.rails; ++rail) {
    std::vector<int> heads;
    for (const auto& domain : group.domains) heads.push_back(domain[rail]);
    traffic.reduce_in_switches(heads, 1.0 / group.shape.rails);
  }
  return {};
}

}  // namespace

const Algorithm in_network_algorithm{
    "in-network", false, in_network_supports, in_network_load, in_network_latency, route_in_network};

}  // namespace trainsim
