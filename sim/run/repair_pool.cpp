#include "sim/run/repair_pool.hpp"

#include <algorithm>

namespace trainsim {

RepairPool::RepairPool(const FaultPlan& plan) : plan_(plan) {
  const Spares& spares = plan.recovery.spares;
  const bool per_domain = spares.kind == Spares::Kind::per_domain;
  spares_per_pool_ = per_domain ? static_cast<int>(spares.amount)
                                : spares.count(plan.fleet).value_or(std::numeric_limits<int>::max());
  down_in_pool_.resize(per_domain ? plan.fleet.count(Scope::domain) : 1);
}

void RepairPool::change_down(int node, int change) {
  int& down = down_in_pool_[down_in_pool_.size() == 1 ? 0 : plan_.fleet.domain_of_node[node]];
  if (std::max(down, down + change) > spares_per_pool_) missing_ += change;
  down += change;
  down_ += change;
}

Incident RepairPool::take_out(const Fault& fault, Incident::Kind kind) {
  const Cause& cause = plan_.causes[fault.cause];
  const RepairTime repair = plan_.recovery.repair_of(cause);
  const bool takes_nodes = fault.recorded_repair || repair.takes_nodes();
  if (takes_nodes) {
    const Seconds back =
        fault.time + (fault.recorded_repair ? *fault.recorded_repair : repair.at(fault.repair_quantile));
    for_each_node_hit(plan_.fleet, cause.per, fault.unit, [&](int node) {
      // A replay names real machines, and one that fails again while down is still only one.
      const bool is_named = fault.recorded_repair && plan_.failures->trace->mode == TraceMode::replay;
      if (!is_named || ++open_records_[node] == 1) change_down(node, 1);
      repairs_.push({back, node, is_named});
    });
  }
  return {fault.time, kind, fault.cause, fault.unit, takes_nodes, down_, missing_};
}

void RepairPool::advance_to(Seconds time, std::vector<Incident>& incidents) {
  while (true) {
    const Seconds repaired = repairs_.empty() ? forever : repairs_.top().time;
    const Seconds drained = drains_.empty() ? forever : drains_.top().fault.time;
    const Seconds next = std::min(repaired, drained);
    if (next == forever || next > time) return;
    if (drained < repaired) {
      incidents.push_back(take_out(drains_.top().fault, Incident::Kind::drain));
      drains_.pop();
      continue;
    }
    const int missing_before = missing_;
    const Due& due = repairs_.top();
    if (!due.is_named || --open_records_[due.node] == 0) change_down(due.node, -1);
    repairs_.pop();
    if (missing_ != missing_before)
      incidents.push_back({.time = repaired,
                           .kind = Incident::Kind::nodes_back,
                           .nodes_down = down_,
                           .nodes_missing = missing_});
  }
}

std::vector<Incident> RepairPool::handle(std::span<const Fault> faults) {
  std::vector<Incident> incidents;
  incidents.reserve(faults.size());
  for (const Fault& fault : faults) {
    advance_to(fault.time, incidents);
    if (fault.time == forever) {
      incidents.emplace_back();
      break;
    }
    const Cause& cause = plan_.causes[fault.cause];
    if (!cause.effect->only_slows) {
      incidents.push_back(take_out(fault, Incident::Kind::fault));
      continue;
    }
    // A straggler stays in the job until it is noticed.
    incidents.push_back({fault.time, Incident::Kind::fault, fault.cause, fault.unit, false, down_, missing_});
    Straggling straggling{fault};
    straggling.fault.time += plan_.recovery.time_to_detect(cause);
    drains_.push(straggling);
  }
  return incidents;
}

}  // namespace trainsim
