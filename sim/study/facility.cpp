#include "sim/study/facility.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "models/facility/cost.hpp"
#include "models/facility/power.hpp"

namespace trainsim {
namespace {

class Site {
 public:
  Site(const PreparedRun& run, const Spares& spares)
      : platform(*run.scenario.platform),
        parts(platform.parts()),
        gpus(run.paid_gpus(spares)),
        nodes(ceil_div(gpus, platform.fabric.gpus_per_node())),
        power(platform, parts, nodes, run.faults.fleet.gpus),
        step_load(run.step ? run.step->power_load : std::vector{computing_load}),
        mean_load(std::accumulate(step_load.begin(), step_load.end(), 0.0) /
                  static_cast<double>(step_load.size())) {}

  Joules energy(const RunBreakdown& time) const {
    PerEnum<RunPart, double> load;
    for (const RunPart part : {RunPart::productive, RunPart::lost_work}) load[part] = mean_load;
    for (const RunPart part : {RunPart::checkpoint, RunPart::detection, RunPart::slowdown})
      load[part] = waiting_load;
    Joules total;
    for (const RunPart part : all_of<RunPart>())
      total += power.at(load[part]) * time[part] * platform.power.pue;
    return total;
  }

  RunCost cost(const RunBreakdown& time) const {
    return run_cost(platform.prices, parts, nodes, gpus, time.sum(), energy(time));
  }

  const Platform& platform;
  BillOfMaterials parts;
  int gpus;
  int nodes;
  PowerModel power;
  std::vector<double> step_load;
  double mean_load;
};

struct Sample {
  Seconds time;
  double load;
  std::string_view phase;
};

/// Steps, a checkpoint, more steps, a crash, its recovery, and steps again. Each sample holds until the next.
std::vector<Sample> load_profile(const PreparedRun& run, const Site& site) {
  std::vector<Sample> samples;
  Seconds now;
  const auto hold = [&](Seconds duration, double load, std::string_view phase) {
    if (duration > Seconds()) samples.push_back({std::exchange(now, now + duration), load, phase});
  };
  const auto train = [&] {
    for (int step = 0; step < 2; ++step) {
      for (const double load : site.step_load)
        hold(run.plan.step / static_cast<double>(site.step_load.size()), load, "step");
    }
  };
  const SaveCycle& save = run.plan.saves[Store::shared];
  train();
  hold(save.stall, waiting_load, "checkpoint");
  train();
  hold(run.scenario.recovery.detect, waiting_load, "crash");
  hold(run.plan.restart, 0, "restart");
  hold(save.load, 0, "load");
  train();
  samples.push_back({now, samples.back().load, "step"});
  return samples;
}

/// The largest change of load between two moments at most a second apart.
double steepest_second(const std::vector<Sample>& samples) {
  double steepest = 0;
  for (std::size_t from = 0; from + 1 < samples.size(); ++from) {
    for (std::size_t to = from + 1;
         to < samples.size() && samples[to].time < samples[from + 1].time + Seconds(1); ++to) {
      steepest = std::max(steepest, std::abs(samples[to].load - samples[from].load));
    }
  }
  return steepest;
}

void add_power(Json& result, const PreparedRun& run, const Site& site, const RunBreakdown& mean,
               bool detail) {
  const PowerRatings& ratings = site.platform.power;
  const std::vector<Sample> profile = load_profile(run, site);
  const auto [lowest, highest] = std::ranges::minmax(site.step_load);
  const Watts peak = site.power.at(highest);
  const Watts range = site.power.at(1) - site.power.at(0);
  result["power"] = {{"it_w", site.power.at(site.mean_load).value()},
                     {"facility_w", (site.power.at(site.mean_load) * ratings.pue).value()},
                     {"peak_it_w", peak.value()},
                     {"peak_facility_w", (peak * ratings.pue).value()},
                     {"network_w", site.power.network().value()},
                     {"swing_w", (range * highest).value()},
                     {"step_swing_w", (range * (highest - lowest)).value()},
                     {"ramp_w_per_s", (range * steepest_second(profile)).value()},
                     {"rack_w", (ratings.node * std::min(ratings.nodes_per_rack, site.nodes)).value()},
                     {"energy_kwh", site.energy(mean) / kilowatt_hour}};
  if (ratings.limit && peak * ratings.pue > *ratings.limit) {
    add_warning(result, fmt::format("peak power of {} is past the site's limit of {}. Use fewer nodes, or "
                                    "raise platform.power.limit.",
                                    show(peak * ratings.pue), show(*ratings.limit)));
  }
  for (const Sample& sample : detail ? profile : std::vector<Sample>()) {
    const Watts power = site.power.at(sample.load);
    result["detail"]["power"].push_back(
        {sample.time.value(), power.value(), (power * ratings.pue).value(), sample.phase});
  }
}

/// The part of the run's cost that moves in proportion to each input that was left at its default.
Json default_drivers(const Site& site, const Reading& reading, const RunBreakdown& mean) {
  const Prices& prices = site.platform.prices;
  const RunCost cost = site.cost(mean);
  const double written_off = prices.gpu_hour ? 0 : mean.sum() / prices.life;
  const auto share_of_time = [&](Seconds time) { return cost.total() * (time / mean.sum()); };
  const Seconds lost_to_faults = mean.sum() - mean[RunPart::productive] - mean[RunPart::checkpoint];
  const std::initializer_list<std::pair<const char*, Dollars>> drivers{
      {"platform.cost.node", prices.node * site.nodes * written_off},
      {"platform.cost.switch", prices.per_switch * site.parts.switches() * written_off},
      {"platform.cost.transceiver", prices.per_transceiver * site.parts.transceivers() * written_off},
      {"platform.cost.cable", prices.per_cable * site.parts.cables.sum() * written_off},
      {"platform.cost.life", cost.capex * written_off},
      {"platform.cost.kwh", cost.energy},
      {"platform.power.pue", cost.energy},

      {"recovery.restart", share_of_time(mean[RunPart::restart])},
      {"recovery.detect", share_of_time(mean[RunPart::detection])},
      {"recovery.repair", share_of_time(mean[RunPart::waiting_for_nodes])},
      {"failures", share_of_time(lost_to_faults)}};
  Json found = Json::array();
  for (const auto& [key, dollars] : drivers) {
    const Setting* setting = reading.find(key);
    if (setting != nullptr && setting->origin == Origin::assumed && dollars > Dollars())
      found.push_back({{"key", key}, {"value", setting->value}, {"usd", dollars.value()}});
  }
  return found;
}

}  // namespace

Dollars cost_of(const PreparedRun& run, const Spares& spares, const RunBreakdown& time) {
  return Site(run, spares).cost(time).total();
}

void add_power_and_cost(Json& result, const PreparedRun& run, const Reading& reading,
                        const RunBreakdown& mean, bool detail) {
  const Site site(run, run.scenario.recovery.spares);
  add_power(result, run, site, mean, detail);

  const Prices& prices = site.platform.prices;
  const RunCost cost = site.cost(mean);
  const double tokens = mean[RunPart::productive] / run.plan.step * run.scenario.job.tokens_per_step();
  const Json drivers = default_drivers(site, reading, mean);
  Json placeholders = Json::array();
  for (const Json& driver : drivers) {
    if (driver["key"].get<std::string>().starts_with("platform.cost.")) placeholders.push_back(driver["key"]);
  }
  result["cost"] = {{"network_usd", cost.network.value()},
                    {"capex_usd", cost.capex.value()},
                    {"run_usd", cost.total().value()},
                    {"energy_usd", cost.energy.value()},
                    {"per_million_tokens_usd",
                     run.scenario.has_batch ? finite(cost.total().value() / tokens * 1e6) : Json()},
                    {"basis", prices.gpu_hour ? "rented" : "owned"},
                    {"unit_price_usd", prices.gpu_hour.value_or(prices.node).value()},
                    {"unit_share", (prices.gpu_hour ? cost.hardware
                                                    : prices.node * site.nodes * (mean.sum() / prices.life)) /
                                       std::max(cost.total(), Dollars(1e-12))}};
  if (!placeholders.empty()) result["cost"]["placeholder_prices"] = placeholders;
  result["detail"]["drivers"] = drivers;
}

}  // namespace trainsim
