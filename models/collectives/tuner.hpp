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
  Seconds startup;   ///< Before the transfer, apart from the cables.
  Seconds transfer;  ///< With nothing else in the way, on a non-blocking fabric.

  /// For the latest domain, over all of its steps across the network.
  Seconds waiting;

  /// All but the transfer, if that takes this long. Data that is already on its way hides some of the
  /// waiting.
  Seconds latency_beside(Seconds transferring) const {
    return startup + (Seconds(std::sqrt(std::pow(waiting.value(), 2) + std::pow(transferring.value(), 2))) -
                      transferring);
  }
  Seconds ideal_time(double efficiency = 1) const {
    return latency_beside(transfer / efficiency) + transfer / efficiency;
  }
};

/// The algorithm and protocol that look fastest, as NCCL's tuner picks them. Empty if `forced` cannot run
/// this.
std::optional<Tuning> tune_collective(const Collective& collective, const GroupShape& shape,
                                      const Interconnect& interconnect, const Algorithm* forced = nullptr);

/// Whether the algorithm can run this at all.
bool can_run(const Algorithm& algorithm, Op op, const GroupShape& shape, const Interconnect& interconnect);

/// The traffic of one algorithm over groups that run side by side. A flow with this demand, run for
/// `Tuning::transfer` at speed 1, is the collective.
struct RoutedCollective {
  FlowDemand demand;
  PerEnum<Tier, double> sent_per_byte;
  Seconds cables;  ///< Their latency, along the longest chain of transfers.
};

RoutedCollective route_collective(Op op, const Algorithm& algorithm, const GroupShape& shape,
                                  std::span<const GroupLayout> groups, const Interconnect& interconnect,
                                  Traffic& traffic);

}  // namespace trainsim
