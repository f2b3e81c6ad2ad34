#include <algorithm>
#include <bit>

#include "models/collectives/algorithms/algorithms.hpp"

namespace trainsim {
namespace {

constexpr Microseconds tree_start{{6.8, 14, 8.4}};
constexpr Microseconds tree_nvlink_hop{{0.6, 1.25, 4.0}};
constexpr Microseconds tree_network_hop{{5.0, 8.5, 14}};
constexpr double tree_nvlink_efficiency = 0.75;
constexpr double tree_network_efficiency = 0.92;

/// In an in-order binary tree rooted at 0, where the odd positions are the leaves.
int tree_parent(int position, int count) {
  const int lowest_bit = position & -position;
  const int above = (position ^ lowest_bit) | (lowest_bit << 1);
  return above < count ? above : position ^ lowest_bit;
}

/// Chains inside a domain go up and come down again; each GPU is at the end of some of them.
double chain_load(double members) { return 2 * (members - 1) / members; }

bool tree_supports(Op op, const GroupShape& /*shape*/, const Interconnect& /*interconnect*/) {
  return op == Op::all_reduce;
}

PortLoad tree_load(Op /*op*/, const GroupShape& shape, const Interconnect& /*interconnect*/) {
  return {chain_load(shape.per_domain), double_tree_nic_load(shape), tree_nvlink_efficiency,
          tree_network_efficiency};
}

Latency tree_latency(Op /*op*/, const GroupShape& shape, Protocol protocol) {
  const double network_hops = 2 * std::log2(shape.domains);
  const Seconds hops =
      (2 * (shape.per_domain - 1) * tree_nvlink_hop[protocol] + network_hops * tree_network_hop[protocol]) *
      microsecond;
  return {tree_start[protocol] * microsecond + hops, network_hops, 3 * hops};
}

Seconds route_tree(Op /*op*/, const GroupLayout& group, Traffic& traffic) {
  for (const auto& domain : group.domains) {
    for (const int gpu : domain)
      traffic.exchange_in_domain(gpu, chain_load(static_cast<double>(domain.size())));
  }
  return route_double_tree(group, traffic);
}

}  // namespace

double double_tree_nic_load(const GroupShape& shape) {
  return std::min(shape.domains - 1.0, shape.domains == 3 ? 1.5 : 2.0) / shape.rails;
}

Seconds route_double_tree(const GroupLayout& group, Traffic& traffic) {
  const int count = group.shape.domains;
  const auto join = [&](int child, int parent) {
    Seconds both_ways;
    for (int rail = 0; rail < group.shape.rails; ++rail) {
      const Seconds up =
          traffic.send(group.domains[child][rail], group.domains[parent][rail], 0.5 / group.shape.rails);
      both_ways = std::max(both_ways, up + traffic.send(group.domains[parent][rail],
                                                        group.domains[child][rail], 0.5 / group.shape.rails));
    }
    return both_ways;
  };
  const auto in_second_tree = [&](int position) {
    return count % 2 == 0 ? count - 1 - position : (position + 1) % count;
  };
  // To the root and back, in each tree. A parent has a higher lowest bit than its children.
  std::vector<std::array<Seconds, 2>> trips(count);
  Seconds longest;
  for (int bit = static_cast<int>(std::bit_floor(static_cast<unsigned>(count))); bit > 0; bit /= 2) {
    for (int position = bit; position < count; position += 2 * bit) {
      const int parent = tree_parent(position, count);
      trips[position] = {trips[parent][0] + join(position, parent),
                         trips[parent][1] + join(in_second_tree(position), in_second_tree(parent))};
      longest = std::max({longest, trips[position][0], trips[position][1]});
    }
  }
  return longest;
}

const Algorithm tree_algorithm{"tree", true, tree_supports, tree_load, tree_latency, route_tree};

}  // namespace trainsim
