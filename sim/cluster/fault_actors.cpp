#include "sim/cluster/fault_actors.hpp"

#include <bit>

namespace trainsim {

FaultActors::FaultActors(const ClusterSetup& setup, engine::Clock& clock, SchedulerActor& scheduler,
                         int& faults, int trial)
    : setup_(setup.faults),
      floor_(setup.floor),
      clock_(clock),
      scheduler_(scheduler),
      faults_(faults),
      operator_(setup_.operator_of(trial)),
      luck_(mix(setup_.seed, trial)),
      lemons_(setup_.failures->lemons, setup_.causes, setup_.recovery, setup_.fleet.nodes()),
      pool_(setup_, lemons_, luck_) {
  clock.spawn("fault source", source_alarm_, [this] { report_faults(); });
  clock.spawn("repair pool", pool_alarm_, [this] { repair_nodes(); });
}

void FaultActors::report_faults() {
  FaultStream stream(*setup_.failures, setup_.causes, setup_.fleet, luck_, lemons_.ordinary, operator_);
  while (!clock_.is_over()) {
    const Fault fault = stream.next();
    clock_.sleep_until(source_alarm_, fault.time);
    reported_.push_back(fault);
    clock_.wake(pool_alarm_);
  }
}

void FaultActors::repair_nodes() {
  for (; !clock_.is_over(); clock_.sleep_until(pool_alarm_, pool_.next_due())) {
    std::vector<Incident> incidents =
        reported_.empty() ? std::vector<Incident>() : pool_.handle(std::exchange(reported_, {}));
    pool_.advance_to(clock_.now(), incidents);
    tell_jobs({.kind = Incident::Kind::news}, close_empty_places());
    for (const Incident& incident : incidents) {
      if (incident.kind == Incident::Kind::news) continue;
      const Cause& cause = setup_.causes[incident.cause];
      faults_ += incident.kind == Incident::Kind::fault && is_fault(cause) ? 1 : 0;
      std::vector<int> nodes;
      setup_.fleet.for_each_node(cause.per, incident.unit, [&](int node) { nodes.push_back(node); });
      tell_jobs(incident, nodes);
    }
  }
}

std::vector<int> FaultActors::close_empty_places() {
  const std::set<int> before =
      std::exchange(closed_, {pool_.empty_places().begin(), pool_.empty_places().end()});
  std::vector<int> back;
  std::ranges::set_difference(before, closed_, std::back_inserter(back));
  for (const int node : back) scheduler_.set_open(node, true);
  for (const int node : closed_) {
    if (!before.contains(node)) scheduler_.set_open(node, false);
  }
  scheduler_.set_spares_in_use(std::min(pool_.nodes_down(), setup_.spares.nodes()));
  return back;
}

/// A fault that leaves its node in service befalls only the job on one of its GPUs.
void FaultActors::tell_jobs(const Incident& incident, const std::vector<int>& nodes) {
  if (nodes.empty()) return;
  const bool is_of_one_gpu = incident.kind != Incident::Kind::news && !incident.takes_nodes &&
                             setup_.causes[incident.cause].per <= Scope::node;
  double skipped = floor_.gpus[nodes.front()] *
                   RandomStream(luck_ ^ std::bit_cast<std::uint64_t>(incident.time.value())).uniform();
  std::vector<bool> is_hit(floor_.nodes());
  for (const int node : nodes) is_hit[node] = true;
  std::map<int, int> hit;
  for (const scheduling::Running& job : scheduler_.board().running) {
    for (const scheduling::Seat& seat : job.seats) {
      if (!is_hit[seat.node]) continue;
      if (!is_of_one_gpu || (skipped >= 0 && skipped < seat.gpus)) hit.emplace(job.job, seat.node);
      skipped -= seat.gpus;
    }
  }
  for (const auto& [number, node] : hit) {
    ClusterJob& job = scheduler_.job(number);
    job.runner->suffer(job, incident, node);
  }
}

}  // namespace trainsim
