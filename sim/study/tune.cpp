#include "sim/study/tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

#include "models/input_error.hpp"
#include "sim/formats/limits.hpp"
#include "sim/run/replicas.hpp"
#include "sim/study/compare.hpp"
#include "sim/study/run.hpp"

namespace trainsim {
namespace {

// The first round spans a factor of 8 each way around the Poisson optimum. Later ones follow the best point
// if it is at an end, and then close in on it.
constexpr std::array wide_octaves{-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0};
constexpr std::array fine_octaves{-0.3, -0.15, 0.15, 0.3};
constexpr int most_wide_rounds = 3;
/// An interval counts as just as good within this much goodput of the best.
constexpr double flat = 0.001;

struct Point {
  Json goodput;
  RunBreakdown time;

  double mean() const { return goodput["mean"]; }
};

/// What the baseline's work takes, to count savings from.
struct Bill {
  double gpu_hours;
  Dollars dollars;
};

Json spares_json(const Spares& spares, const Fleet& fleet) {
  const auto count = spares.count(fleet);
  return count ? Json(*count) : Json();
}

/// Unlimited spares are not costed, so nothing that pays for its own could beat them. The most that are
/// listed stand in for them.
Spares baseline_spares(const PreparedRun& run, const TuneChoices& choices) {
  const Spares& written = run.scenario.recovery.spares;
  if (choices.spares.empty() || written.kind != Spares::Kind::unlimited) return written;
  return std::ranges::max(choices.spares, {}, [&](const Spares& spares) {
    return spares.count(run.faults.fleet).value_or(std::numeric_limits<int>::max());
  });
}

class Tuner {
 public:
  Tuner(const PreparedRun& run, const Spares& spares, const StudyOptions& options)
      : run_(run), faults_(run.faults), options_(options) {
    faults_.recovery.spares = spares;
  }

  /// A fixed amount of work is tuned over a window as long as it would ideally take, so that a hopeless
  /// interval gives a low point on the curve and not an endless run.
  std::vector<Point> evaluate(std::vector<JobPlan> plans) const {
    for (JobPlan& plan : plans) {
      plan.window = std::min(plan.window,
                             plan.step * std::exchange(plan.steps, std::numeric_limits<double>::infinity()));
    }
    std::vector<Point> points;
    for (const auto& replicas : simulate_replicas(faults_, plans, run_.scenario.replicas, options_.jobs))
      points.push_back({spread_of(replicas, goodput_of), mean_breakdown(replicas)});
    return points;
  }

  Bill bill(const Point& point, Seconds work) const {
    const double stretch = work / point.time[RunPart::productive];
    return {run_.paid_gpus(faults_.recovery.spares) * (point.time.sum() / hour) * stretch,
            cost_of(run_, faults_.recovery.spares, point.time) * stretch};
  }

  Json tune(Seconds restart, Seconds work, const Bill& baseline) {
    curve_.clear();
    const SaveCycle& save = run_.plan.saves[Store::shared];
    const Seconds mtbf = run_.mtbf_for(Store::shared);
    const Seconds length = std::min(run_.plan.window, run_.plan.step * run_.plan.steps);
    Seconds centre = std::clamp(optimal_interval(mtbf, save.cost), run_.plan.step, length);
    for (int round = 0; round < most_wide_rounds; ++round) {
      try_around(centre, wide_octaves, restart, length);
      centre = best()->first;
      if (best() != curve_.begin() && std::next(best()) != curve_.end()) break;
    }
    try_around(centre, fine_octaves, restart, length);

    const Point& top = best()->second;
    const Bill tuned = bill(top, work);
    Json result{{"restart_s", restart.value()},
                {"spares", spares_json(faults_.recovery.spares, faults_.fleet)},
                {"best_interval_s", best()->first.value()},
                {"goodput", top.goodput},
                {"young_daly_interval_s", finite(young_daly_interval(mtbf, save.cost).value())},
                {"flat_from_s", edge_of_plateau(-1).value()},
                {"flat_to_s", edge_of_plateau(1).value()},
                {"gpu_hours_saved", finite(baseline.gpu_hours - tuned.gpu_hours)},
                {"usd_saved", finite((baseline.dollars - tuned.dollars).value())}};
    for (const auto& [interval, point] : curve_)
      result["curve"].push_back(
          {{"interval_s", interval.value()}, {"goodput", point.mean()}, {"stderr", point.goodput["stderr"]}});
    return result;
  }

 private:
  using Curve = std::map<Seconds, Point>;

  Curve::const_iterator best() const {
    return std::ranges::max_element(curve_, {}, [](const auto& entry) { return entry.second.mean(); });
  }

  void try_around(Seconds centre, std::span<const double> octaves, Seconds restart, Seconds longest) {
    std::map<Seconds, JobPlan> untried;
    for (const double octave : octaves) {
      JobPlan plan = run_.plan_with_interval(std::min(longest, centre * std::exp2(octave)));
      plan.restart = restart;
      const Seconds interval = plan.step * plan.saves[Store::shared].every_steps;
      if (!curve_.contains(interval)) untried.emplace(interval, plan);
    }
    std::vector<JobPlan> plans;
    plans.reserve(untried.size());
    for (const auto& entry : untried) plans.push_back(entry.second);
    auto interval = untried.begin();
    for (const Point& point : plans.empty() ? std::vector<Point>() : evaluate(plans))
      curve_.emplace((interval++)->first, point);
  }

  Seconds edge_of_plateau(int direction) const {
    const double floor = best()->second.mean() - flat;
    auto inside = best();
    while (inside != (direction < 0 ? curve_.begin() : std::prev(curve_.end()))) {
      const auto next = std::next(inside, direction);
      if (next->second.mean() < floor) {
        return inside->first *
               std::pow(next->first / inside->first,
                        (inside->second.mean() - floor) / (inside->second.mean() - next->second.mean()));
      }
      inside = next;
    }
    return inside->first;
  }

  const PreparedRun& run_;
  FaultPlan faults_;
  const StudyOptions& options_;
  Curve curve_;
};

}  // namespace

Json tune_study(const Tree& scenario, const Grid& grid, const TuneChoices& choices,
                const StudyOptions& options) {
  const auto per_point = static_cast<int>(std::max<std::size_t>(choices.restarts.size(), 1) *
                                          std::max<std::size_t>(choices.spares.size(), 1));
  if (1.0 * per_point * grid.size() > limits::compared_designs)
    throw InputError(
        fmt::format("tune has a limit of {} options. List fewer values.", limits::compared_designs));
  for (const std::string& key : grid.keys()) {
    if ((canonical(key) == "recovery.restart" && !choices.restarts.empty()) ||
        (canonical(key) == "recovery.spares" && !choices.spares.empty()))
      throw InputError(fmt::format("--vary {}: --{} already lists its values. Keep one of them.",
                                   printable(key), split(canonical(key), '.').back()));
  }
  Json result = new_result({});
  Json results = Json::array();
  Bill baseline{};
  double tokens = 0;
  for (int point = 0; point < grid.size(); ++point) {
    const LoadedScenario loaded = load_scenario(grid.apply(scenario, point));
    const PreparedRun run(loaded.scenario, options);
    run.check_effort(static_cast<int>(wide_octaves.size()) * per_point);
    for (const auto* warnings : {&loaded.reading.warnings, &run.warnings}) {
      for (const std::string& warning : *warnings) add_warning(result, warning);
    }
    warn_of_pins(result, grid.keys(), run.scenario.step_time.has_value(),
                 run.scenario.failures.job_mtbf.has_value());
    if (run.mtbf_for(Store::shared) == forever)
      add_warning(result, "no fault here loses work, so the longest interval is always best.");
    const double tokens_per_second = run.scenario.job.tokens_per_step() / run.plan.step.value();
    if (point == 0) {
      // Savings are for the work that the scenario does as written.
      const Spares spares = baseline_spares(run, choices);
      const Tuner tuner(run, spares, options);
      const Point written = tuner.evaluate({run.plan}).front();
      const Seconds work =
          run.plan.window != forever ? written.time[RunPart::productive] : run.plan.step * run.plan.steps;
      tokens = work.value() * tokens_per_second;
      baseline = tuner.bill(written, work);
      result["name"] = run.scenario.name;
      result["notes"] = loaded.reading.notes;
      result["baseline"] = {
          {"name", grid.label(0)},
          {"restart_s", run.plan.restart.value()},
          {"spares", spares_json(spares, run.faults.fleet)},
          {"interval_s", finite((run.plan.step * run.plan.saves[Store::shared].every_steps).value())},
          {"stall_s", run.plan.saves[Store::shared].stall.value()},
          {"goodput", written.goodput},
          {"gpu_hours", finite(baseline.gpu_hours)},
          {"usd", finite(baseline.dollars.value())}};
      const Setting* node_price = loaded.reading.find("platform.cost.node");
      if (node_price != nullptr && node_price->origin == Origin::assumed)
        result["notes"].push_back("Dollars use placeholder prices; set platform.cost.");
      result["detail"] = {{"settings", settings_json(loaded.reading)}, {"seed", run.scenario.seed}};
    }
    for (const Spares& spares :
         choices.spares.empty() ? std::vector{run.scenario.recovery.spares} : choices.spares) {
      Tuner tuner(run, spares, options);
      for (const auto& listed :
           choices.restarts.empty() ? std::vector{std::optional(run.plan.restart)} : choices.restarts) {
        const Seconds restart = listed.value_or(usual_restart_time(run.faults.fleet.gpus));
        options.report("tuning", static_cast<double>(results.size()) / (per_point * grid.size()));
        results.push_back(tuner.tune(restart, Seconds(tokens / tokens_per_second), baseline));
        results.back()["name"] = grid.label(point);
      }
    }
  }
  result["results"] = std::move(results);
  return result;
}

}  // namespace trainsim
