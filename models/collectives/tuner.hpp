#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "models/collectives/algorithm.hpp"
#include "models/fabric/contention.hpp"

namespace trainsim {

struct Collective {
  Op op = Op::all_reduce;
  Bytes size;  ///< As in nccl-tests' size column.
  bool operator==(const Collective&) const = default;
};

/// How one collective will run.
struct Tuning {
  const Algorithm* algorithm = nullptr;
  Protocol protocol = Protocol::simple;
  Seconds startup;          ///< Before the transfer, apart from the cables.
  double network_hops = 0;  ///< Each also waits for the longest path.
  Seconds transfer;         ///< With nothing else in the way, on a non-blocking fabric.

  Seconds latency(Seconds longest_path) const { return startup + longest_path * std::max(network_hops, 1.0); }
  Seconds ideal_time() const { return startup + transfer; }
};

/// The algorithm and protocol that look fastest, as NCCL's tuner picks them. Empty if `forced` cannot run
/// this.
std::optional<Tuning> tune_collective(const Collective& collective, const GroupShape& shape,
                                      const Interconnect& interconnect, const Algorithm* forced = nullptr);

/// The traffic of one algorithm over groups that run side by side. A flow with this demand, run for
/// `Tuning::transfer` at speed 1, is the collective.
struct RoutedCollective {
  FlowDemand demand;
  PerEnum<Tier, double> sent_per_byte;
  Seconds longest_path;
};

RoutedCollective route_collective(Op op, const Algorithm& algorithm, const GroupShape& shape,
                                  std::span<const GroupLayout> groups, const Interconnect& interconnect,
                                  Traffic& traffic);

}  // namespace trainsim
