#include "models/reliability/save_planning.hpp"

namespace trainsim {
namespace {

double surviving_share(Store store, int copies, const Cause& cause, bool takes_nodes, const Fleet& fleet) {
  const int units = cause.per <= Scope::node ? 1 : fleet.count(cause.per);
  int survived = 0;
  for (int unit = 0; unit < units; ++unit)
    survived += copy_survives(store, copies, cause, takes_nodes, fleet, unit) ? 1 : 0;
  return 1.0 * survived / units;
}

}  // namespace

/// Rough, and on the high side: too low a share would leave shared storage far behind.
std::pair<double, double> SavePlanner::unlucky_shares() const {
  constexpr double at_least = 0.01;
  double under_way = 0;
  double in_repair = 0;
  for (const Cause& cause : causes) {
    if (!cause.effect->passes()) under_way += recovery.mean_downtime(cause) / cause.mtbf;
    if (recovery.takes_nodes(cause)) in_repair += recovery.repair_of(cause).expected() / cause.mtbf;
  }
  const bool waits = recovery.policy != ShortagePolicy::shrink;
  const double outages = under_way - (waits ? std::log(share_of_time_covered(in_repair, spares.berths)) : 0);
  const double in_one_outage = std::exp(std::min(30.0, outages));
  const double group_is_out = std::min(1.0, outages / groups);
  return {std::max(at_least, -std::expm1(-in_one_outage * (in_one_outage - 1) / fleet.nodes())),
          std::max(at_least, std::pow(group_is_out, groups - 1))};
}

/// A fault goes to the nearest store that outlives it.
Seconds SavePlanner::mtbf_for(Store store, const PerEnum<Store, SaveCycle>& saves) const {
  const auto [loses_copies, loses_groups] = unlucky_shares();
  double rate = 0;
  for (const Cause& cause : causes) {
    const bool saves_first =
        cause.effect->is_planned && cause.notice >= saves[Store::shared].durable_after && !cause.rollback;
    if (saves_first || cause.effect->only_slows || cause.effect->passes()) continue;
    double served = 0;
    if (recovery.heals(cause) && (cause.per <= Scope::node || fleet.count(cause.per) > 1))
      served = 1 - loses_groups;
    for (const Store nearest : all_of<Store>()) {
      if (nearest != Store::shared && std::isinf(saves[nearest].every_steps)) continue;
      const double survives =
          nearest == Store::shared
              ? 1
              : (1 - loses_copies) * surviving_share(nearest, saves[nearest].copies, cause,
                                                     recovery.takes_nodes(cause), fleet);
      if (nearest == store) rate += std::max(0.0, survives - served) * (Seconds(1) / cause.mtbf);
      served = std::max(served, survives);
    }
  }
  return Seconds(1 / rate);
}

void SavePlanner::set_interval(SaveCycle& cycle, Seconds interval) const {
  cycle.every_steps = std::max(cycle.fewest_steps(step), std::round(interval / step));
}

SaveCycle SavePlanner::times_of(Store store, double slowness) const {
  const TransferTimes times = transfer_times(store, policy, platform, fleet, size.value_or(Bytes()))
                                  .with_software_slower_by(slowness);
  const StorePolicy& wanted = policy.stores[store];
  const bool is_shared = store == Store::shared;
  const Seconds least_write = is_shared && platform.storage.has_write_rating ? times.writing : Seconds();
  const Seconds least_read = is_shared && platform.storage.has_read_rating ? times.reading : Seconds();
  SaveCycle cycle;
  cycle.copies = wanted.copies;
  if (policy.mode == SaveMode::async) {
    cycle.stall = wanted.stall.value_or(times.snapshot);
    const Seconds background = size ? times.durable - times.snapshot : Seconds();
    cycle.durable_after =
        std::max({cycle.stall, least_write, wanted.durable_after.value_or(cycle.stall + background)});
  } else {
    cycle.durable_after = cycle.stall = std::max(least_write, wanted.stall.value_or(times.durable));
  }
  cycle.cost = cycle.stall + (cycle.durable_after - cycle.stall) * policy.background_slowdown;
  const bool takes_measured = recovery.load && (is_shared || !size || *recovery.load < times.load);
  cycle.load = std::max(least_read, wanted.load.value_or(takes_measured ? *recovery.load : times.load));
  return cycle;
}

void SavePlanner::warn_of_impossible_times(const SaveCycle& shared, Remarks& remarks) const {
  const auto warn_if_raised = [&](const char* key, std::optional<Seconds> given, Seconds taken) {
    if (given && taken > *given)
      remarks.warn(Concern::doubtful_input, key,
                   "{} is {}, but platform.storage cannot move {} in less than {}, so that is taken. Correct "
                   "one of them.",
                   key, show(*given), show(*size), show(taken));
  };
  const StorePolicy& wanted = policy.stores[Store::shared];
  if (policy.mode == SaveMode::sync) warn_if_raised("checkpoint.stall", wanted.stall, shared.stall);
  if (shared.durable_after > shared.stall)
    warn_if_raised("checkpoint.durable_after", wanted.durable_after, shared.durable_after);
  warn_if_raised("recovery.load", recovery.load, shared.load);
}

/// Tries counting on each set of the nearer stores, and keeps the one that wastes least to the first order. A
/// store that is not counted on does not save, unless its interval is given.
double SavePlanner::choose_intervals(PerEnum<Store, SaveCycle>& saves) const {
  const PerEnum<Store, SaveCycle> unplanned = saves;
  double least_waste = std::numeric_limits<double>::infinity();
  for (unsigned counted_on = 0; counted_on < 4; ++counted_on) {
    PerEnum<Store, SaveCycle> tried = unplanned;
    for (const Store store : {Store::memory, Store::local}) {
      const StorePolicy& wanted = policy.stores[store];
      const bool can_save = wanted.enabled && (!wanted.interval || wanted.interval->time != forever);
      if (can_save && (counted_on >> static_cast<unsigned>(store) & 1U) != 0) tried[store].every_steps = 1;
    }
    PerEnum<Store, Seconds> mtbf;
    for (const Store store : all_of<Store>()) mtbf[store] = mtbf_for(store, tried);
    double waste = 0;
    for (const Store store : all_of<Store>()) {
      const StorePolicy& wanted = policy.stores[store];
      SaveCycle& cycle = tried[store];
      if (!wanted.enabled) continue;
      set_interval(cycle, wanted.interval ? wanted.interval->at(step)
                                          : optimal_interval(mtbf[store], cycle.cost) / time_per_work());
      const Seconds interval = step * cycle.every_steps * time_per_work();
      waste += cycle.cost / interval;
      if (mtbf[store] != forever) waste += (interval / 2 + cycle.durable_after + cycle.load) / mtbf[store];
    }
    if (counted_on == 0 || waste < least_waste) std::tie(saves, least_waste) = std::pair(tried, waste);
  }
  return least_waste;
}

PerEnum<Store, SaveCycle> SavePlanner::times_of_all() const {
  PerEnum<Store, SaveCycle> saves;
  for (const Store store : all_of<Store>()) {
    if (policy.stores[store].enabled) saves[store] = times_of(store);
  }
  return saves;
}

PerEnum<Store, SaveCycle> SavePlanner::plan(Remarks& remarks) const {
  PerEnum<Store, SaveCycle> saves = times_of_all();
  warn_of_impossible_times(saves[Store::shared], remarks);
  choose_intervals(saves);
  for (const Store store : {Store::shared, Store::local, Store::memory}) {
    const StorePolicy& wanted = policy.stores[store];
    if (!wanted.enabled) continue;
    const SaveCycle& cycle = saves[store];
    const std::string key =
        store == Store::shared ? "checkpoint" : fmt::format("checkpoint.tiers.{}", name_of(store));
    if (!size && !wanted.stall)
      remarks.warn(Concern::assumed, key,
                   "without a model, a save to the {} store is taken as nearly free. Give {}.stall.",
                   name_of(store), key);
    if (store != Store::shared && !wanted.interval && std::isinf(cycle.every_steps))
      remarks.warn(
          Concern::no_effect, key,
          "the {} store is not used: too few of these faults leave its copies for it to pay for its saves.",
          name_of(store));
    const Seconds asked = wanted.interval ? wanted.interval->at(step) : forever;
    if (cycle.every_steps > std::max(1.0, std::round(asked / step)))
      remarks.warn(
          Concern::no_effect, key + ".interval",
          "a {} save takes {} to become durable and the next waits for it, so the interval is {}, not {}.",
          name_of(store), show(cycle.durable_after), show(step * cycle.every_steps), show(asked));
  }
  return saves;
}

}  // namespace trainsim
