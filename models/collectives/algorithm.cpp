#include "models/collectives/algorithm.hpp"

#include <algorithm>

#include "models/collectives/algorithms/algorithms.hpp"

namespace trainsim {

std::span<const Algorithm> algorithms() {
  static const std::array table{ring_algorithm,       tree_algorithm, nvls_algorithm,  nvls_tree_algorithm,
                                in_network_algorithm, pat_algorithm,  direct_algorithm};
  return table;
}

Interconnect describe_interconnect(const Gpu& gpu, const NetworkSettings& network, const Fabric& fabric) {
  const auto or_else = [](Bandwidth found, Bandwidth usual) { return found > Bandwidth() ? found : usual; };
  return {&gpu,
          network,
          or_else(fabric.fastest(Tier::nvlink), gpu.nvlink_bandwidth) * gpu.nvlink_efficiency,
          or_else(fabric.fastest(Tier::nic), gpu.node.nic_bandwidth) * network.efficiency,
          fabric.site_count(),
          fabric.largest_domain(),
          fabric.gpus_per_node()};
}

double bus_factor(Op op, int ranks) {
  const double others = (ranks - 1.0) / ranks;
  if (op == Op::all_reduce) return 2 * others;
  return op == Op::all_gather || op == Op::reduce_scatter || op == Op::alltoall ? others : 1;
}

}  // namespace trainsim
