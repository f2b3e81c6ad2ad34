#include <algorithm>

#include "models/collectives/algorithms/algorithms.hpp"

// The NVSwitch reduces and multicasts: alone inside one domain, and under a tree over several.
namespace trainsim {
namespace {

constexpr Seconds nvls_hop = 25 * microsecond;
constexpr Seconds nvls_tree_network_hop = 20.9 * microsecond;
constexpr Seconds nvls_fill = 130 * microsecond;
constexpr double nvls_tree_efficiency = 0.91;
constexpr int most_gathering_ranks = 32;
// Lost with each doubling past 8 GPUs: GB200s reach the same bus bandwidth, about 835 GB/s, at 8 and at 72.
constexpr double loss_to_size = 0.056;

bool nvls_supports(Op op, const GroupShape& shape, const Interconnect& interconnect) {
  return op <= Op::reduce_scatter && interconnect.gpu->nvls_efficiency > 0 && !shape.crosses_network() &&
         (op == Op::all_reduce || shape.ranks <= most_gathering_ranks);
}

bool nvls_tree_supports(Op op, const GroupShape& shape, const Interconnect& interconnect) {
  return op == Op::all_reduce && interconnect.gpu->nvls_efficiency > 0 && shape.crosses_network() &&
         shape.per_domain > 2;
}

PortLoad nvls_load(Op op, const GroupShape& shape, const Interconnect& interconnect) {
  const double at_size = 1 - loss_to_size * std::log2(std::max(1.0, shape.per_domain / 8.0));
  return {multicast_load(op, shape.per_domain), double_tree_nic_load(shape),
          interconnect.gpu->nvls_efficiency * at_size * (shape.crosses_network() ? nvls_tree_efficiency : 1)};
}

Latency nvls_latency(Op /*op*/, const GroupShape& shape, Protocol /*protocol*/) {
  const double network_hops = 2 * std::log2(shape.domains);
  const Seconds tree = network_hops * nvls_tree_network_hop;
  return {nvls_hop + tree, network_hops, nvls_fill * std::max(1.0, shape.per_domain / 16.0) + 3 * tree};
}

Seconds route_nvls(Op op, const GroupLayout& group, Traffic& traffic) {
  for (const auto& domain : group.domains) {
    for (const int gpu : domain)
      traffic.exchange_in_domain(gpu, multicast_load(op, static_cast<double>(domain.size())));
  }
  return route_double_tree(group, traffic);
}

}  // namespace

const Algorithm nvls_algorithm{"nvls", false, nvls_supports, nvls_load, nvls_latency, route_nvls};
const Algorithm nvls_tree_algorithm{"nvls-tree", false,        nvls_tree_supports,
                                    nvls_load,   nvls_latency, route_nvls};

}  // namespace trainsim
