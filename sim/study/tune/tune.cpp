#include "sim/study/tune/tune.hpp"

#include "models/limits.hpp"
#include "sim/run/trials.hpp"
#include "sim/study/pins.hpp"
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

/// Listed spares are set against the most that are listed, and not against unlimited ones.
Spares baseline_spares(const PreparedRun& run, const TuneChoices& choices) {
  const Spares& written = run.scenario.recovery.spares;
  if (choices.spares.empty() || written.kind != Spares::Kind::unlimited) return written;
  return std::ranges::max(choices.spares, {}, [&](const Spares& spares) {
    return spares.count(run.faults.fleet).value_or(std::numeric_limits<int>::max());
  });
}

/// What `work` takes at the pace of these trials.
TuneOption priced(const std::string& name, const PreparedRun& run, Seconds interval, const Trials& trials,
                  Seconds work) {
  const RunBreakdown time = mean_breakdown(trials);
  const double stretch = work / time[RunPart::productive];
  const int paid = paid_spares(trials, run.faults);
  return {name,
          run.setup.recovery.restart->mean(),
          run.setup.recovery.spares.count(run.faults.fleet),
          interval,
          goodput_of(trials),
          run.paid_gpus(paid) * (time.sum() / hour) * stretch,
          run.site(paid).cost(time).total() * stretch};
}

Seconds interval_of(const PhaseSetup& phase) { return phase.step * phase.saves[Store::shared].every_steps; }

/// Finds the best interval for one way to run the job.
class Tuner {
 public:
  Tuner(const PreparedRun& run, const StudyOptions& options) : run_(run), options_(options) {}

  TunedOption tune(const std::string& name, Seconds work) {
    const PhaseSetup& main = run_.main_setup();
    const SaveCycle& save = main.saves[Store::shared];
    const Seconds mtbf = run_.save_planner(run_.scenario.main_index).mtbf_for(Store::shared, main.saves);
    Seconds centre = std::clamp(optimal_interval(mtbf, save.cost), main.step, run_.setup.ideal_length());
    for (int round = 0; round < most_wide_rounds; ++round) {
      try_around(centre, wide_octaves);
      centre = best()->first;
      if (best() != curve_.begin() && std::next(best()) != curve_.end()) break;
    }
    try_around(centre, fine_octaves);

    // Only the best is run in full, and the curve is moved to pass through it.
    const auto& [interval, sampled] = *best();
    const Trials whole = simulate_patiently(run_, setup_with(interval), run_.scenario.trials, options_.jobs);
    TunedOption tuned{priced(name, run_, interval, whole, work), young_daly_interval(mtbf, save.cost),
                      edge_of_plateau(-1), edge_of_plateau(1)};
    const double scale = sampled.mean > 0 ? tuned.goodput.mean / sampled.mean : 1;
    tuned.curve = curve_;
    for (auto& [tried, goodput] : tuned.curve) {
      for (double* figure : {&goodput.mean, &goodput.p05, &goodput.p50, &goodput.p95})
        *figure = std::min(1.0, *figure * scale);
    }
    tuned.curve[interval] = tuned.goodput;
    return tuned;
  }

 private:
  using Curve = std::map<Seconds, Spread<double>>;

  Curve::const_iterator best() const {
    return std::ranges::max_element(curve_, {}, [](const auto& entry) { return entry.second.mean; });
  }

  JobSetup setup_with(Seconds interval) const {
    JobSetup setup = run_.setup;
    for (std::size_t phase = 0; phase < setup.phases.size(); ++phase) {
      if (phase == run_.scenario.main_index || !run_.scenario.phases[phase].has_own_interval)
        run_.save_planner(phase).set_interval(setup.phases[phase].saves[Store::shared], interval);
    }
    return setup;
  }

  /// A fixed amount of work is tried over a window as long as it would ideally take, so that a hopeless
  /// interval gives a low point on the curve and not an endless run.
  void try_around(Seconds centre, std::span<const double> octaves) {
    std::vector<Seconds> intervals;
    std::vector<JobSetup> setups;
    for (const double octave : octaves) {
      JobSetup setup = setup_with(std::min(run_.setup.ideal_length(), centre * std::exp2(octave)));
      const Seconds interval = interval_of(setup.phases[run_.scenario.main_index]);
      if (!curve_.try_emplace(interval).second) continue;
      for (PhaseSetup& phase : setup.phases) {
        phase.window = phase.ideal_length();
        phase.steps = std::numeric_limits<double>::infinity();
      }
      intervals.push_back(interval);
      setups.push_back(std::move(setup));
    }
    if (setups.empty()) return;
    const std::vector<Trials> trials =
        simulate_trials(run_.faults, setups, trials_for_faults(run_, faults_for_a_curve), options_.jobs);
    for (std::size_t index = 0; index < setups.size(); ++index)
      curve_[intervals[index]] = goodput_of(trials[index]);
  }

  Seconds edge_of_plateau(int direction) const {
    const double floor = best()->second.mean - flat;
    auto inside = best();
    while (inside != (direction < 0 ? curve_.begin() : std::prev(curve_.end()))) {
      const auto next = std::next(inside, direction);
      if (next->second.mean < floor) {
        return inside->first *
               std::pow(next->first / inside->first,
                        (inside->second.mean - floor) / (inside->second.mean - next->second.mean));
      }
      inside = next;
    }
    return inside->first;
  }

  const PreparedRun& run_;

  const StudyOptions& options_;
  Curve curve_;
};

void warn_of_idle_tuning(TuneResult& result, const PreparedRun& run) {
  if (run.save_planner(run.scenario.main_index).mtbf_for(Store::shared, run.main_setup().saves) == forever)
    result.warn(Concern::no_effect, "failures",
                "no fault here loses work, so the longest interval is always best.");
  if (run.phases.size() > 1)
    result.warn(Concern::assumed, "training.phases",
                "one interval is tried for the main phase and all that have none of their own. `auto` sets "
                "each apart, and may do better.");
}

/// Sets the baseline and the levers. Returns the work that the scenario does as written, which savings are
/// for.
Seconds judge_as_written(TuneResult& result, const PreparedRun& run, const std::string& name,
                         const TuneLoader& load, const TuneChoices& choices, const StudyOptions& options) {
  const Trials written = simulate_patiently(run, run.setup, run.scenario.trials, options.jobs);
  Recovery recovery = run.scenario.recovery;
  recovery.spares = baseline_spares(run, choices);
  const PreparedRun baseline(run.scenario_with(recovery), run, options);
  const Trials trials = recovery.spares.kind == run.scenario.recovery.spares.kind
                            ? written
                            : simulate_patiently(baseline, baseline.setup, run.scenario.trials, options.jobs);
  const Seconds work =
      run.setup.is_window() ? mean_breakdown(trials)[RunPart::productive] : run.setup.ideal_length();
  result.baseline = priced(name, baseline, interval_of(baseline.main_setup()), trials, work);
  result.stall = run.main_setup().saves[Store::shared].stall;
  result.levers = try_levers(
      run, written, work, [&](const Changes& settings) { return load(0, settings).scenario; }, options);
  return work;
}

}  // namespace

TuneResult tune_study(const Grid& grid, const TuneLoader& load, const TuneChoices& choices,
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
    const LoadedScenario loaded = load(point, {});
    const PreparedRun run(loaded.scenario, options);
    run.check_effort(static_cast<int>(wide_octaves.size()) * per_point);
    result.take_warnings(loaded.reading);
    result.take_warnings(run.remarks);
    warn_of_pins(result, grid.keys(), Pins::of(run.scenario));
    warn_of_idle_tuning(result, run);
    const double tokens_per_second =
        run.scenario.main().job.tokens_per_step() / run.main_setup().step.value();
    if (point == 0) {
      work = judge_as_written(result, run, grid.label(0), load, choices, options);
      first_pace = tokens_per_second;
      static_cast<Inputs&>(result) = {run.scenario.name, loaded.reading.settings, run.scenario.seed};
      result.notes = loaded.reading.notes;
      if (loaded.reading.default_of("platform.cost.node") != nullptr)
        result.notes.emplace_back("Dollars use placeholder prices; set platform.cost.");
    }
    for (const Spares& spares :
         choices.spares.empty() ? std::vector{run.scenario.recovery.spares} : choices.spares) {
      for (const std::optional<Delay>& restart :
           choices.restarts.empty() ? std::vector{run.scenario.recovery.restart} : choices.restarts) {
        options.report("tuning", static_cast<double>(result.options.size()) / (per_point * grid.size()));
        Recovery recovery = run.scenario.recovery;
        recovery.spares = spares;
        recovery.restart = restart;
        const PreparedRun option(run.scenario_with(recovery), run, {options.jobs});
        result.options.push_back(
            Tuner(option, options).tune(grid.label(point), work * (first_pace / tokens_per_second)));
      }
    }
  }
  return result;
}

}  // namespace trainsim
