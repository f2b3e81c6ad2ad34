#include "sim/study/tune/tune.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "models/limits.hpp"
#include "sim/run/replicas.hpp"
#include "sim/study/compare/compare.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

// The first round spans a factor of 8 each way around the Poisson optimum. Later ones follow the best point
// if it is at an end, and then close in on it.
constexpr std::array wide_octaves{-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0};
constexpr std::array fine_octaves{-0.3, -0.15, 0.15, 0.3};
constexpr int most_wide_rounds = 3;
/// An interval counts as just as good within this much goodput of the best.
constexpr double flat = 0.001;
// Every interval meets the same faults, so this many place the curve to a tenth of that.
constexpr double faults_for_a_curve = 30'000;
constexpr int fewest_curve_replicas = 30;

struct Point {
  Spread<double> goodput;
  RunBreakdown time;
  int spares_needed;
};

/// Listed spares are set against the most that are listed, and not against unlimited ones.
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
    faults_.spares = run.stock_of(spares);
  }

  /// A fixed amount of work is tuned over a window as long as it would ideally take, so that a hopeless
  /// interval gives a low point on the curve and not an endless run.
  std::vector<Point> evaluate(std::vector<JobPlan> plans, int count) const {
    for (JobPlan& plan : plans) {
      for (PhasePlan& phase : plan.phases) {
        phase.window = phase.ideal_length();
        phase.steps = std::numeric_limits<double>::infinity();
      }
    }
    std::vector<Point> points;
    for (const auto& replicas : simulate_replicas(faults_, plans, count, options_.jobs))
      points.push_back({goodput_of(replicas), mean_breakdown(replicas),
                        static_cast<int>(spares_needed(replicas, faults_.spares).p95)});
    return points;
  }

  TuneOption priced(const std::string& name, Seconds restart, Seconds interval, const Point& point,
                    Seconds work) const {
    const Spares& spares = faults_.recovery.spares;
    const double stretch = work / point.time[RunPart::productive];
    const int paid = spares.count(faults_.fleet) ? faults_.spares.nodes() : point.spares_needed;
    return {name,
            restart,
            spares.count(faults_.fleet),
            interval,
            point.goodput,
            run_.paid_gpus(paid) * (point.time.sum() / hour) * stretch,
            run_.site(paid).cost(point.time).total() * stretch};
  }

  TunedOption tune(const std::string& name, const Delay& restart, Seconds work) {
    curve_.clear();
    plans_.clear();
    const PhasePlan& main = run_.main_plan();
    const SaveCycle& save = main.saves[Store::shared];
    const Seconds mtbf = run_.save_planner(run_.scenario.phase).mtbf_for(Store::shared, main.saves);
    const Seconds length = run_.plan.ideal_length();
    Seconds centre = std::clamp(optimal_interval(mtbf, save.cost), main.step, length);
    for (int round = 0; round < most_wide_rounds; ++round) {
      try_around(centre, wide_octaves, restart, length);
      centre = best()->first;
      if (best() != curve_.begin() && std::next(best()) != curve_.end()) break;
    }
    try_around(centre, fine_octaves, restart, length);

    // Only the best is run on every replica, and the curve is moved to pass through it.
    const auto& [interval, sampled] = *best();
    const Point whole = curve_replicas() == run_.scenario.replicas
                            ? sampled
                            : evaluate({plans_.at(interval)}, run_.scenario.replicas).front();
    TunedOption tuned{priced(name, restart.mean(), interval, whole, work),
                      young_daly_interval(mtbf, save.cost), edge_of_plateau(-1), edge_of_plateau(1)};
    const double scale = sampled.goodput.mean > 0 ? whole.goodput.mean / sampled.goodput.mean : 1;
    for (const auto& [tried, point] : curve_) {
      Spread<double>& goodput = tuned.curve[tried] = point.goodput;
      for (double* figure : {&goodput.mean, &goodput.p05, &goodput.p50, &goodput.p95})
        *figure = std::min(1.0, *figure * scale);
    }
    tuned.curve[interval] = whole.goodput;
    return tuned;
  }

 private:
  using Curve = std::map<Seconds, Point>;

  int curve_replicas() const {
    const double faults = run_.plan.ideal_length() / mtbf_of(faults_.causes);
    const double enough = std::max<double>(fewest_curve_replicas, faults_for_a_curve / faults);
    return static_cast<int>(std::min<double>(run_.scenario.replicas, enough));
  }

  Curve::const_iterator best() const {
    return std::ranges::max_element(curve_, {}, [](const auto& entry) { return entry.second.goodput.mean; });
  }

  void try_around(Seconds centre, std::span<const double> octaves, const Delay& restart, Seconds longest) {
    std::map<Seconds, JobPlan> untried;
    for (const double octave : octaves) {
      JobPlan plan = run_.plan;
      for (int phase = 0; phase < std::ssize(plan.phases); ++phase) {
        if (phase != run_.scenario.phase && run_.phases[phase].scenario.has_own_interval) continue;
        run_.save_planner(phase).set_interval(plan.phases[phase].saves[Store::shared],
                                              std::min(longest, centre * std::exp2(octave)));
      }
      plan.recovery.restart = restart;
      const PhasePlan& main = plan.phases[run_.scenario.phase];
      const Seconds interval = main.step * main.saves[Store::shared].every_steps;
      if (!curve_.contains(interval)) untried.emplace(interval, plan);
    }
    std::vector<JobPlan> plans;
    plans.reserve(untried.size());
    for (const auto& entry : untried) plans.push_back(entry.second);
    auto interval = untried.begin();
    for (const Point& point : plans.empty() ? std::vector<Point>() : evaluate(plans, curve_replicas()))
      curve_.emplace((interval++)->first, point);
    plans_.merge(untried);
  }

  Seconds edge_of_plateau(int direction) const {
    const double floor = best()->second.goodput.mean - flat;
    auto inside = best();
    while (inside != (direction < 0 ? curve_.begin() : std::prev(curve_.end()))) {
      const auto next = std::next(inside, direction);
      if (next->second.goodput.mean < floor) {
        return inside->first * std::pow(next->first / inside->first,
                                        (inside->second.goodput.mean - floor) /
                                            (inside->second.goodput.mean - next->second.goodput.mean));
      }
      inside = next;
    }
    return inside->first;
  }

  const PreparedRun& run_;
  FaultPlan faults_;
  const StudyOptions& options_;
  Curve curve_;
  std::map<Seconds, JobPlan> plans_;
};

}  // namespace

TuneResult tune_study(const Grid& grid, const DesignLoader& load, const TuneChoices& choices,
                      const StudyOptions& options) {
  const auto per_point = static_cast<int>(std::max<std::size_t>(choices.restarts.size(), 1) *
                                          std::max<std::size_t>(choices.spares.size(), 1));
  if (1.0 * per_point * grid.size() > limits::compared_designs)
    throw InputError("tune has a limit of {} options. List fewer values.", limits::compared_designs);
  for (const std::string& key : grid.keys()) {
    if ((canonical(key) == "recovery.restart" && !choices.restarts.empty()) ||
        (canonical(key) == "recovery.spares" && !choices.spares.empty()))
      throw InputError("--vary {}: --{} already lists its values. Keep one of them.", printable(key),
                       split(canonical(key), '.').back());
  }
  TuneResult result;
  Seconds work;
  double first_pace = 0;
  for (int point = 0; point < grid.size(); ++point) {
    const LoadedScenario loaded = load(point);
    const PreparedRun run(loaded.scenario, options);
    run.check_effort(static_cast<int>(wide_octaves.size()) * per_point);
    result.take_warnings(loaded.reading);
    result.take_warnings(run.remarks);
    const PhasePlan& main = run.main_plan();
    const SaveCycle& save = main.saves[Store::shared];
    warn_of_pins(result, grid.keys(), run.scenario.step_time.has_value(),
                 run.scenario.failures.job_mtbf.has_value());
    if (run.save_planner(run.scenario.phase).mtbf_for(Store::shared, main.saves) == forever)
      result.warn(Concern::no_effect, "failures",
                  "no fault here loses work, so the longest interval is always best.");
    if (run.phases.size() > 1)
      result.warn(Concern::assumed, "training.phases",
                  "one interval is tried for the main phase and all that have none of their own. `auto` sets "
                  "each apart, and may do better.");
    const double tokens_per_second = run.scenario.job.tokens_per_step() / main.step.value();
    if (point == 0) {
      // Savings are for the work that the scenario does as written.
      const Tuner tuner(run, baseline_spares(run, choices), options);
      const Point written = tuner.evaluate({run.plan}, run.scenario.replicas).front();
      work = run.plan.is_window() ? written.time[RunPart::productive] : run.plan.ideal_length();
      first_pace = tokens_per_second;
      result.baseline = tuner.priced(grid.label(0), run.plan.recovery.restart->mean(),
                                     main.step * save.every_steps, written, work);
      result.stall = save.stall;
      static_cast<Inputs&>(result) = {run.scenario.name, loaded.reading.settings, run.scenario.seed};
      result.notes = loaded.reading.notes;
      if (loaded.reading.default_of("platform.cost.node") != nullptr)
        result.notes.emplace_back("Dollars use placeholder prices; set platform.cost.");
    }
    for (const Spares& spares :
         choices.spares.empty() ? std::vector{run.scenario.recovery.spares} : choices.spares) {
      Tuner tuner(run, spares, options);
      for (const auto& listed :
           choices.restarts.empty() ? std::vector{run.plan.recovery.restart} : choices.restarts) {
        const Delay restart = listed.value_or(Delay{usual_restart_time(run.faults.fleet.gpus)});
        options.report("tuning", static_cast<double>(result.options.size()) / (per_point * grid.size()));
        result.options.push_back(
            tuner.tune(grid.label(point), restart, work * (first_pace / tokens_per_second)));
      }
    }
  }

  return result;
}

}  // namespace trainsim
