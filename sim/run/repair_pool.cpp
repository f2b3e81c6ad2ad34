#include "sim/run/repair_pool.hpp"

namespace trainsim {

RepairPool::RepairPool(const FaultSetup& setup, const LemonRates& lemons, std::uint64_t luck)
    : setup_(setup),
      lemons_(lemons),
      luck_(mix(luck, "lemons away")),
      real_(setup.spares, setup.fleet),
      wanted_(setup.spares, setup.fleet),
      emptied_(setup.fleet.nodes()) {}

void RepairPool::change_down(const Due& repair, int change) {
  const int node = repair.node;
  if (repair.is_wanted) wanted_.change(node, change);
  most_ = {std::max(most_.nodes_down, wanted_.nodes_down()), std::max(most_.berths, wanted_.berths())};
  if (!repair.is_real) return;
  real_.change(node, change);
  const int lacking = std::max(0, real_.berths() - setup_.spares.berths);
  if (lacking > std::ssize(empty_places_)) {
    empty_places_.push_back(node);
    ++emptied_[node];
  } else if (lacking < std::ssize(empty_places_)) {
    const auto own = emptied_[node] > 0 ? std::ranges::find(empty_places_, node) : empty_places_.begin();
    --emptied_[*own];
    empty_places_.erase(own);
  }
}

Seconds& RepairPool::return_of_lemon(int node) {
  const auto [entry, is_new] = lemon_back_.try_emplace(node);
  if (is_new) entry->second = lemons_.first_return(setup_.recovery.repair, mix(luck_, node));
  return entry->second;
}

Incident RepairPool::as_it_stands(Incident incident) const {
  incident.nodes_missing = static_cast<int>(empty_places_.size()) * setup_.spares.group;
  incident.spares_wanted = most_;
  return incident;
}

/// Returns whether any node was there to take.
bool RepairPool::take_out(const Fault& fault, Seconds back) {
  // A replay names real machines, and one that fails again while down is still only one.
  const bool is_named = fault.recorded_repair && setup_.failures->incident_list->mode == ListMode::replay;
  bool took_any = false;
  const Cause& cause = setup_.causes[fault.cause];
  setup_.fleet.for_each_node(cause.per, fault.unit, [&](int node) {
    const Due repair{back, node, is_named, is_named || emptied_[node] == 0, cause.keeps_spares};
    if (!is_named || ++open_records_[node] == 1) change_down(repair, 1);
    repairs_.push(repair);
    took_any = took_any || repair.is_real;
  });
  if (took_any && fault.is_on_lemon && return_of_lemon(fault.unit) <= fault.time)
    return_of_lemon(fault.unit) = back;
  return took_any;
}

void RepairPool::befall(const Fault& fault, Incident::Kind kind, std::vector<Incident>& incidents) {
  const Cause& cause = setup_.causes[fault.cause];
  const Recovery& recovery = setup_.recovery;
  const auto repair = [&] {
    return fault.recorded_repair ? *fault.recorded_repair
                                 : recovery.repair_of(cause).at(fault.repair_quantile);
  };
  Incident incident{.time = fault.time, .kind = kind, .cause = fault.cause, .unit = fault.unit};
  incident.is_on_lemon = fault.is_on_lemon && return_of_lemon(fault.unit) <= fault.time;
  const bool is_new = kind == Incident::Kind::fault;
  if (is_new && fault.needs_lemon && !incident.is_on_lemon) return;
  // A straggler stays in the job until it is noticed.
  const bool straggles = is_new && cause.effect->only_slows;
  incident.takes_nodes = !straggles && (fault.recorded_repair || recovery.takes_nodes(cause));
  if (incident.takes_nodes ? !take_out(fault, fault.time + repair())
                           : cause.per <= Scope::node && emptied_[fault.unit] > 0)
    return;
  if (straggles) {
    incident.lasts = recovery.time_to_detect(cause);
    Straggling straggling{fault};
    straggling.fault.time += incident.lasts;
    drains_.push(straggling);
  } else if (is_new && (cause.duration || cause.lacking)) {
    incident.lasts = cause.duration ? *cause.duration : repair();
  }
  incidents.push_back(as_it_stands(incident));
}

Seconds RepairPool::next_due() const {
  return std::min(repairs_.empty() ? forever : repairs_.top().time,
                  drains_.empty() ? forever : drains_.top().fault.time);
}

void RepairPool::advance_to(Seconds time, std::vector<Incident>& incidents) {
  for (Seconds next = next_due(); next != forever && next <= time; next = next_due()) {
    if (repairs_.empty() || next < repairs_.top().time) {
      const Fault straggler = drains_.top().fault;
      drains_.pop();
      befall(straggler, Incident::Kind::drain, incidents);
      continue;
    }
    const std::size_t empty_before = empty_places_.size();
    const Due& due = repairs_.top();
    if (!due.is_named || --open_records_[due.node] == 0) change_down(due, -1);
    repairs_.pop();
    if (empty_places_.size() != empty_before)
      incidents.push_back(as_it_stands({.time = next, .kind = Incident::Kind::news}));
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
    befall(fault, Incident::Kind::fault, incidents);
  }
  // The job has to hear that time has passed.
  if (incidents.empty())
    incidents.push_back(as_it_stands({.time = faults.back().time, .kind = Incident::Kind::news}));
  return incidents;
}

}  // namespace trainsim
