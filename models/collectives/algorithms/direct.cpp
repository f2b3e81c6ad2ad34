#include <algorithm>

#include "models/collectives/algorithms/algorithms.hpp"

// Point-to-point channels: every transfer goes straight to its receiver.
namespace trainsim {
namespace {

constexpr Seconds direct_start = 10 * microsecond;
constexpr Seconds direct_network_hop = 14 * microsecond;
constexpr Seconds direct_per_remote_peer = 1 * microsecond;
constexpr Seconds direct_fill = 50 * microsecond;
constexpr double direct_nvlink_efficiency = 0.97;
constexpr double direct_network_efficiency = 0.95;
// Set against the same logs: a plain copy is cheaper than a ring's.
constexpr double direct_own_slice_cost = 0.6 * own_slice_cost;

bool direct_supports(Op op, const GroupShape& /*shape*/, const Interconnect& /*interconnect*/) {
  return op >= Op::alltoall;
}

/// NCCL gives a remote peer enough channels to fill the NIC, then halves them as the communicator grows.
double peer_channel_share(const GroupShape& shape, const Interconnect& interconnect) {
  const Bandwidth per_channel = interconnect.gpu->channel_bandwidth;
  constexpr double channel_budget = 128;
  double channels = std::exp2(std::ceil(std::log2(interconnect.nic / per_channel)));
  while (channels > 1 && channels * shape.ranks > channel_budget) channels /= 2;
  return std::min(1.0, channels * per_channel / interconnect.nic);
}

PortLoad direct_load(Op op, const GroupShape& shape, const Interconnect& interconnect) {
  if (op != Op::alltoall) {
    return {shape.per_domain > 1 ? 1.0 : 0.0, shape.crosses_network() ? 1.0 : 0.0, direct_nvlink_efficiency,
            direct_network_efficiency * peer_channel_share(shape, interconnect)};
  }
  const double local = (shape.per_domain - 1.0) / shape.ranks;
  const double remote = 1 - static_cast<double>(shape.per_domain) / shape.ranks;
  const double sent = bus_factor(op, shape.ranks);
  return {local, remote, direct_nvlink_efficiency * sent / (sent + direct_own_slice_cost / shape.ranks),
          direct_network_efficiency};
}

Latency direct_latency(Op op, const GroupShape& shape, Protocol /*protocol*/) {
  if (!shape.crosses_network()) return {direct_start, 0, direct_fill};
  const int remote_peers = op == Op::alltoall ? shape.ranks - shape.per_domain : 1;
  return {direct_start + direct_network_hop + direct_per_remote_peer * remote_peers, 1, direct_fill};
}

Seconds route_direct(Op op, const GroupLayout& group, Traffic& traffic) {
  const int ranks = group.shape.ranks;
  if (op == Op::alltoall) traffic.all_to_all(group.gpus, 1.0 / ranks);
  for (int rank = 0; rank < (op == Op::sendrecv ? ranks : op == Op::send ? 1 : 0); ++rank)
    traffic.send(group.gpus[rank], group.gpus[(rank + 1) % ranks], 1);
  return {};
}

}  // namespace

const Algorithm direct_algorithm{"direct", false, direct_supports, direct_load, direct_latency, route_direct};

}  // namespace trainsim
