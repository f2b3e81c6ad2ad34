#include "models/reliability/save_planning.hpp"

#include "models/show.hpp"

namespace trainsim {

Seconds SavePlanner::mtbf_for(Store store, const SaveCycle& shared) const {
  const auto loses_work = [&](const Cause& cause) {
    return cause.effect->is_planned ? cause.notice < shared.durable_after : !cause.effect->only_slows;
  };
  const auto needs_the_store = [&](const Cause& cause) {
    return loses_work(cause) && !nearby_copy_survives(cause, recovery.repair_of(cause).takes_nodes(), policy);
  };
  const Seconds any = mtbf_of(causes, loses_work);
  // Faults close together can still take every nearby copy; one in a hundred is an assumption.
  return store == Store::shared ? std::min(100 * any, mtbf_of(causes, needs_the_store)) : any;
}

void SavePlanner::set_interval(SaveCycle& cycle, Seconds interval) const {
  // The next save waits until this one is durable.
  const double fewest = std::max(1.0, std::ceil((cycle.durable_after - cycle.cost) / step - 1e-9));
  cycle.every_steps = std::max(fewest, std::round(interval / step));
}

PerEnum<Store, SaveCycle> SavePlanner::plan(const PerEnum<Store, TransferTimes>& simulated, bool has_model,
                                            Remarks& remarks) const {
  PerEnum<Store, SaveCycle> saves;
  for (const Store store : {Store::shared, Store::local, Store::memory}) {
    const TierPolicy& tier = policy.tiers[store];
    if (!tier.enabled) continue;
    const std::string key =
        store == Store::shared ? "checkpoint" : fmt::format("checkpoint.tiers.{}", name_of(store));
    if (!has_model && !tier.stall)
      remarks.warn(Concern::assumed, key,
                   "without a model, a save to the {} tier is taken as nearly free. Give {}.stall.",
                   name_of(store), key);

    const TransferTimes& times = simulated[store];
    const bool is_async = policy.mode == SaveMode::async;
    SaveCycle& cycle = saves[store];
    cycle.copies = tier.copies;
    cycle.stall = tier.stall.value_or(is_async ? times.snapshot : times.durable);
    const Seconds background = is_async && has_model ? times.durable - times.snapshot : Seconds();
    cycle.durable_after = std::max(cycle.stall, tier.durable_after.value_or(cycle.stall + background));
    cycle.cost = cycle.stall + (cycle.durable_after - cycle.stall) * policy.background_slowdown;
    const bool takes_measured =
        recovery.load && (store == Store::shared || !has_model || *recovery.load < times.load);
    cycle.load = tier.load.value_or(takes_measured ? *recovery.load : times.load);

    const Seconds interval =
        tier.interval.value_or(optimal_interval(mtbf_for(store, saves[Store::shared]), cycle.cost));
    set_interval(cycle, interval);
    if (tier.interval && interval != forever &&
        cycle.every_steps > std::max(1.0, std::round(interval / step)))
      remarks.warn(
          Concern::no_effect, key + ".interval",
          "a {} save takes {} to become durable and the next waits for it, so the interval is {}, not {}.",
          name_of(store), show(cycle.durable_after), show(step * cycle.every_steps), show(interval));
  }
  return saves;
}

}  // namespace trainsim
