#include "sim/study/decision/plan/small_work.hpp"

#include "sim/engine/worker.hpp"
#include "sim/step/step.hpp"

namespace trainsim {

std::vector<std::vector<int>> slots_for(const Fabric& fabric, int gpus) {
  const int node = fabric.gpus_per_node();
  const int domain = fabric.largest_domain();
  const auto block_of = [&](int gpu) {
    if (gpus <= node) return fabric.gpus[gpu].node;
    if (gpus <= domain) return fabric.gpus[gpu].domain;
    return gpus <= fabric.gpu_count() / fabric.site_count() ? fabric.site_of(gpu) : 0;
  };
  const auto size = static_cast<std::size_t>(gpus <= node ? gpus : ceil_div(gpus, node) * node);
  std::map<int, std::vector<int>> filling;
  std::vector<std::vector<int>> slots;
  for (int gpu = 0; gpu < fabric.gpu_count(); ++gpu) {
    std::vector<int>& slot = filling[block_of(gpu)];
    slot.push_back(gpu);
    if (slot.size() == size) slots.push_back(std::exchange(slot, {}));
  }
  return slots;
}

bool can_run_alone(const Platform& platform, int gpus) {
  const Fabric& fabric = platform.fabric;
  return gpus <= fabric.gpu_count() / fabric.site_count() &&
         (platform.state.is_healthy() || slots_for(fabric, gpus).size() > 1);
}

Seconds mean_step_of_slots(const Deployment& on_whole_cluster, int gpus, int jobs) {
  constexpr std::size_t most_simulated = 64;
  const std::vector<std::vector<int>> slots = slots_for(on_whole_cluster.platform->fabric, gpus);
  const std::size_t count = std::min(slots.size(), most_simulated);
  const std::vector<Seconds> steps = engine::map_in_workers(static_cast<int>(count), jobs, [&](int index) {
    std::vector<int> slot = slots[(2 * index + 1) * slots.size() / (2 * count)];
    slot.resize(on_whole_cluster.job.layout.gpus_with_engines());
    return simulate_step(on_whole_cluster, {.gpus = slot}).time;
  });
  double rate = 0;
  for (const Seconds step : steps) rate += Seconds(1) / step;
  return Seconds(static_cast<double>(count) / rate);
}

}  // namespace trainsim
