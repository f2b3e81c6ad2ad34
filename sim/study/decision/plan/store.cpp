#include "sim/study/decision/plan/store.hpp"

#include "models/facility/cost.hpp"
#include "models/facility/fabric_parts.hpp"
#include "models/reliability/save_planning.hpp"
#include "models/training/optimizer.hpp"
#include "sim/study/decision/plan/work.hpp"
#include "sim/study/pins.hpp"

namespace trainsim {
namespace {

// All are assumptions.
constexpr double checkpoints_kept = 10;
constexpr Bytes token_on_disk{4};
constexpr Bandwidth smallest_store = 10 * gigabyte_per_second;

Bytes checkpoint_of(const Scenario& scenario) {
  const Job& job = scenario.main().job;
  return checkpoint_bytes_per_parameter(job.training) * job.parameters().trained;
}

Bytes room_for(std::span<const StoreUser> users) {
  Bytes room;
  for (const StoreUser& user : users) {
    room += checkpoint_of(user.scenario) * checkpoints_kept * user.running;
    for (const Phase& phase : user.scenario.phases) room += token_on_disk * tokens_of(phase) * user.copies;
  }
  return terabyte * std::ceil(room / terabyte);
}

/// For each store, the share of a job's time that its saves and loads and its lost work take.
std::vector<double> wastes_of(const Scenario& scenario, Platform& platform,
                              std::span<const Bandwidth> stores) {
  const Fleet fleet = whole_fleet(scenario.failures, platform);
  const std::vector<Cause> causes = causes_for_job(scenario.failures, fleet);
  const Recovery recovery = scenario.recovery.with_usual_times(fleet.gpus);
  const SpareStock spares;
  // The step only rounds the interval.
  const SavePlanner planner{
      scenario.main().checkpoint, recovery, causes, fleet, spares, 1, Seconds(1), {}, platform,
      checkpoint_of(scenario)};
  std::vector<double> wastes;
  for (const Bandwidth store : stores) {
    platform.storage.write_bandwidth = platform.storage.read_bandwidth = store;
    PerEnum<Store, SaveCycle> saves = planner.times_of_all();
    wastes.push_back(planner.choose_intervals(saves));
  }
  return wastes;
}

std::optional<Bandwidth> cheapest_bandwidth(std::span<const StoreUser> users) {
  Platform platform = *users.front().scenario.platform;
  const int nodes = platform.fabric.node_count();
  std::vector<Bandwidth> stores{smallest_store};
  while (stores.back() < platform.storage.node_bandwidth * nodes) stores.push_back(stores.back() * 2);

  std::vector<Seconds> times(stores.size());
  for (const StoreUser& user : users) {
    if (Pins::of(user.scenario).saves) return std::nullopt;
    const std::vector<double> wastes = wastes_of(user.scenario, platform, stores);
    for (std::size_t index = 0; index < stores.size(); ++index)
      times[index] += usual_gpu_time(user.scenario) * user.copies * (1 + wastes[index]);
  }
  const BillOfMaterials parts = platform.parts();
  std::vector<Dollars> costs;
  for (std::size_t index = 0; index < stores.size(); ++index) {
    platform.storage.write_bandwidth = platform.storage.read_bandwidth = stores[index];
    costs.push_back(cost_of_having(platform, bill_of(platform, parts, nodes), 0, times[index]).sum());
  }
  return stores[std::ranges::min_element(costs) - costs.begin()];
}

}  // namespace

StoreSize size_store(std::span<const StoreUser> users, const Reading& reading) {
  const Platform& platform = *users.front().scenario.platform;
  const bool is_rented = platform.prices.gpu_hour.has_value();
  StoreSize store;
  if (is_rented ? platform.storage.capacity == Bytes()
                : reading.default_of("platform.storage.capacity") != nullptr)
    store.capacity = room_for(users);

  // Each of many small jobs is simulated with a store of its own.
  std::vector<StoreUser> large;
  std::ranges::copy_if(users, std::back_inserter(large),
                       [](const StoreUser& each) { return each.takes_the_cluster; });
  if (!is_rented && !large.empty() && !platform.storage.has_write_rating && !platform.storage.has_read_rating)
    store.bandwidth = cheapest_bandwidth(large);
  return store;
}

}  // namespace trainsim
