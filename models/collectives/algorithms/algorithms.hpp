#pragma once

#include "models/collectives/algorithm.hpp"

// Latencies are those of NCCL 2.30's tuner. Efficiencies and fills are set against the nccl-tests
// measurements in tools/accuracy/data/collectives.jsonl.
namespace trainsim {

extern const Algorithm ring_algorithm;
extern const Algorithm tree_algorithm;
extern const Algorithm nvls_algorithm;
extern const Algorithm nvls_tree_algorithm;
extern const Algorithm in_network_algorithm;
extern const Algorithm pat_algorithm;
extern const Algorithm direct_algorithm;

using Microseconds = PerEnum<Protocol, double>;

/// Reduces up and broadcasts down two complementary binary trees over the domains, half the bytes on each.
Seconds route_double_tree(const GroupLayout& group, Traffic& traffic);
/// What the busiest NIC sends in that.
double double_tree_nic_load(const GroupShape& shape);

/// A GPU feeds the switch its whole buffer, and for an all-reduce also sends out its reduced slice.
inline double multicast_load(Op op, double members) {
  return members == 1 ? 0 : op == Op::all_reduce ? 1 + 1 / members : 1;
}

/// The kernel also copies the rank's own slice, which costs this much of sending it.
inline constexpr double own_slice_cost = 0.35;

}  // namespace trainsim
