#include "models/facility/site.hpp"

#include <numeric>

namespace trainsim {
namespace {

/// The largest change of load between two moments at most a second apart.
double steepest_second(const std::vector<PowerSample>& samples) {
  double steepest = 0;
  for (std::size_t from = 0; from + 1 < samples.size(); ++from) {
    const Seconds until = samples[from + 1].time + Seconds(1);
    for (std::size_t to = from + 1; to < samples.size() && samples[to].time < until; ++to)
      steepest = std::max(steepest, std::abs(samples[to].load - samples[from].load));
  }
  return steepest;
}

}  // namespace

Site::Site(const Platform& platform, int paid_gpus, int working_gpus, std::vector<double> step_load)
    : platform_(platform),
      parts_(platform.parts()),
      gpus_(paid_gpus),
      nodes_(ceil_div(paid_gpus, platform.fabric.gpus_per_node())),
      bill_(bill_of(platform, parts_, nodes_)),
      step_load_(std::move(step_load)),
      mean_load_(std::accumulate(step_load_.begin(), step_load_.end(), 0.0) / std::ssize(step_load_)) {
  const Gpu& gpu = platform.gpu;
  const int gpus_per_node = platform.fabric.gpus_per_node();
  // A node rated below its GPUs' sum must be capping them.
  const double cap = std::min(1.0, platform.power.node / (gpu.max_power * gpus_per_node));
  const Watts gpu_range = (gpu.max_power - gpu.idle_power) * cap;
  idle_ = bill_.power.sum() - gpu_range * gpus_per_node * nodes_;
  range_ = gpu_range * working_gpus;
}

Joules Site::energy(const RunBreakdown& time) const {
  PerEnum<RunPart, double> load;
  for (const RunPart part : {RunPart::productive, RunPart::lost_work, RunPart::evaluation})
    load[part] = mean_load_;
  for (const RunPart part : {RunPart::checkpoint, RunPart::detection, RunPart::slowdown, RunPart::stalled})
    load[part] = waiting_load;
  Joules total;
  for (const RunPart part : all_of<RunPart>())
    total += it_power(load[part]) * time[part] * platform_.power.pue;
  return total;
}

RunCost Site::cost(const RunBreakdown& time) const {
  const Prices& prices = platform_.prices;
  RunCost cost;
  cost.network = bill_.price[BillPart::network];
  cost.capex = prices.gpu_hour ? Dollars() : bill_.price.sum();
  cost.parts = cost_of_having(platform_, bill_, gpus_, time.sum());
  cost.parts[CostPart::energy] = prices.kwh * (energy(time) / kilowatt_hour);
  return cost;
}

std::vector<PowerSample> Site::profile(Seconds step, const SaveCycle& save, Seconds detect,
                                       Seconds restart) const {
  std::vector<PowerSample> samples;
  Seconds now;
  const auto hold = [&](Seconds duration, double load, std::string_view phase) {
    if (duration > Seconds())
      samples.push_back({std::exchange(now, now + duration), load, it_power(load),
                         it_power(load) * platform_.power.pue, phase});
  };
  const auto train = [&] {
    for (int count = 0; count < 2; ++count) {
      for (const double load : step_load_) hold(step / std::ssize(step_load_), load, "step");
    }
  };
  train();
  hold(save.stall, waiting_load, "checkpoint");
  train();
  hold(detect, waiting_load, "crash");
  hold(restart, 0, "restart");
  hold(save.load, 0, "load");
  train();
  hold(step, step_load_.back(), "step");
  return samples;
}

SitePower Site::power(const std::vector<PowerSample>& profile, const RunBreakdown& time) const {
  const PowerRatings& ratings = platform_.power;
  const auto [lowest, highest] = std::ranges::minmax(step_load_);
  const Watts range = it_power(1) - it_power(0);
  return {.it = it_power(mean_load_),
          .facility = it_power(mean_load_) * ratings.pue,
          .peak_it = it_power(highest),
          .peak_facility = it_power(highest) * ratings.pue,
          .network = bill_.power[BillPart::network],
          .swing = range * highest,
          .step_swing = range * (highest - lowest),
          .ramp_in_a_second = range * steepest_second(profile),
          .rack = ratings.node * std::min(ratings.nodes_per_rack, nodes_),
          .energy = energy(time)};
}

}  // namespace trainsim
