#include "models/collectives/algorithms/algorithms.hpp"

// Parallel aggregated trees, for one rank in each domain: the distance halves at each step, and the data
// doubles.
namespace trainsim {
namespace {

constexpr Seconds pat_start = 8 * microsecond;
constexpr Seconds pat_network_hop = 4 * microsecond;
constexpr Seconds pat_per_rank = 2.8 * microsecond;
constexpr double pat_efficiency = 0.75;
/// From here on a step carries under 1% of the data, in so many small flows that hashing evens out.
constexpr int first_light_distance = 128;

bool pat_supports(Op op, const GroupShape& shape, const Interconnect& /*interconnect*/) {
  return (op == Op::all_gather || op == Op::reduce_scatter) && shape.crosses_network() &&
         shape.per_domain == 1;
}

PortLoad pat_load(Op op, const GroupShape& shape, const Interconnect& /*interconnect*/) {
  return {0, bus_factor(op, shape.ranks), 1, pat_efficiency};
}

Latency pat_latency(Op /*op*/, const GroupShape& shape, Protocol /*protocol*/) {
  const double steps = std::log2(shape.ranks);
  return {pat_start + pat_network_hop * steps + pat_per_rank * shape.ranks, steps};
}

Seconds route_pat(Op /*op*/, const GroupLayout& group, Traffic& traffic) {
  const int ranks = group.shape.ranks;
  Seconds chain;
  for (int distance = 1; distance < ranks; distance *= 2) {
    // The slices whose whole way is an odd multiple of this distance end with this step.
    const int slices = ceil_div(ranks - distance, 2 * distance);
    const Hashing hashing = distance < first_light_distance ? Hashing::drawn : Hashing::averaged;
    Seconds step;
    for (int rank = 0; rank < ranks; ++rank)
      step = std::max(step, traffic.send(group.gpus[rank], group.gpus[(rank + distance) % ranks],
                                         1.0 * slices / ranks, hashing));
    chain += step;
  }
  return chain;
}

}  // namespace

const Algorithm pat_algorithm{"pat", false, pat_supports, pat_load, pat_latency, route_pat};

}  // namespace trainsim
