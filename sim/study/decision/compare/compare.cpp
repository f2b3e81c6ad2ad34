#include "sim/study/decision/compare/compare.hpp"

#include <set>

#include "models/limits.hpp"

namespace trainsim {
namespace {

/// What a design's first run leaves for a second.
struct FirstRun {
  std::vector<LayoutChoice> layouts;  ///< Of each phase.
  std::optional<StepResult> step;
  std::vector<Seconds> steps;
  bool can_run_longer = true;
};

FirstRun run_as_written(ComparedRun& compared, const LoadedScenario& loaded, const StudyOptions& options) {
  const PreparedRun run(loaded.scenario, options);
  compared = {run_study(run, loaded, options), Pins::of(run.scenario)};
  const StepGraph* graph = run.scenario.main().job.work().graph();
  compared.has_recorded_durations = graph != nullptr && graph->has_recorded_durations;
  FirstRun first{{}, run.main().step, run.draw_steps(options)};
  for (const Phase& phase : run.scenario.phases) first.layouts.push_back(phase.job.choice());
  const auto& incidents = run.scenario.failures.incident_list;
  first.can_run_longer = (!incidents || incidents->mode != ListMode::replay) &&
                         std::ranges::count(compared.warnings, Concern::hopeless, &Warning::concern) == 0;
  return first;
}

/// Each phase, `factor` times as long. A mean over windows weighs operators otherwise than a mean over
/// amounts of work, so windows stay only where every design has one.
void lengthen(Scenario& scenario, const RunOutcome& written, double factor, bool keeps_windows) {
  for (std::size_t index = 0; index < scenario.phases.size(); ++index) {
    RunLength& length = scenario.phases[index].length;
    const double steps = written.phases.empty() ? written.run.steps : written.phases[index].steps;
    length.tokens.reset();
    if (length.duration && keeps_windows) {
      *length.duration *= factor;
    } else {
      length.duration.reset();
      length.steps = std::max(1.0, std::round(steps * factor));
    }
  }
}

/// With the spares and the operators' losses that the longer run has. Empty if it is past a limit.
std::optional<RunOutcome> run_longer(LoadedScenario loaded, const FirstRun& first,
                                     const StudyOptions& options) try {
  loaded.other_recoveries.clear();
  loaded.scenario.checks_shortcuts = false;
  for (std::size_t index = 0; index < first.layouts.size(); ++index) {
    Phase& phase = loaded.scenario.phases[index];
    if (phase.open.layout) phase.settle(first.layouts[index]);
  }
  const StudyOptions quiet{options.jobs};
  return run_study(PreparedRun(loaded.scenario, quiet, first.step ? &*first.step : nullptr), loaded, quiet);
} catch (const InputError&) {
  return std::nullopt;
}

double work_done(const RunOutcome& run, bool in_tokens) {
  return in_tokens ? *run.run.tokens : run.run.steps;
}

/// The time that `work` takes without faults. A run that got nowhere has only its step to tell it.
Seconds productive_time(const RunOutcome& run, double work, bool in_tokens) {
  if (const double done = work_done(run, in_tokens); done > 0)
    return run.run.breakdown[RunPart::productive] * (work / done);
  return in_tokens ? Seconds(work / *run.step.tokens_per_s) : run.step.time * work;
}

/// `run` does about the work that all are judged on, or else is scaled to it.
void set_design(ComparedRun& compared, const RunOutcome& run, const std::vector<Seconds>& steps,
                const CompareResult& result, double confidence) {
  Piece piece = Piece::of(run, steps);
  piece.error = compared.step_error();
  const double scale = productive_time(run, std::max(result.work, 1.0), result.is_in_tokens) /
                       std::max(run.run.breakdown[RunPart::productive], microsecond);
  piece.mean = {piece.mean.productive * scale, piece.mean.lost * scale};

  Design& design = compared.design;
  design.limits = {std::nullopt, run.power_limit, run.run.deadline, confidence};
  design.fits = run.memory.fits != false;
  design.gpus = run.gpus.paid;
  design.is_rented = run.cost.is_rented;
  design.capex = run.cost.capex;
  design.peak = run.power.peak_facility;
  design.hourly = run.cost.parts * (hour / run.run.wall_time.mean);
  design.pieces = {piece};
  design.prospects = Chances().prospects_of(design);

  compared.time = design.predicted().time;
  compared.price = design.predicted().cost.sum();
  compared.at_unit_price = compared.price * run.cost.unit_share;
  for (const CostDriver& driver : run.drivers)
    compared.price_drivers.push_back({driver.setting, driver.part * (compared.price / run.cost.total())});
  const double of_draws = spread_of(steps, &Seconds::value).standard_error * std::sqrt(steps.size());
  compared.spread = std::hypot(of_draws / piece.mean_step().value(),
                               run.run.goodput.standard_error / std::max(run.run.goodput.mean, 1e-9));
}

/// Every design is judged on the most work that any of them does.
void run_equal_work(CompareResult& result, const std::vector<FirstRun>& firsts, const DesignLoader& load,
                    const StudyOptions& options, double confidence) {
  constexpr double same_work = 1.01;
  std::vector<ComparedRun>& designs = result.designs;
  result.is_in_tokens =
      std::ranges::all_of(designs, [](const ComparedRun& each) { return each.run.tokens.has_value(); });
  for (const ComparedRun& design : designs)
    result.work = std::max(result.work, work_done(design, result.is_in_tokens));
  const bool keeps_windows =
      std::ranges::all_of(designs, [](const ComparedRun& each) { return each.run.is_window; });

  study_each(std::ssize(designs), options, "running the same work", [&](int index, const StudyOptions& own) {
    ComparedRun& written = designs[index];
    const double factor = result.work / work_done(written, result.is_in_tokens);
    std::optional<RunOutcome> longer;
    if (firsts[index].can_run_longer && std::isfinite(factor) &&
        (factor > same_work || written.run.is_window != keeps_windows)) {
      LoadedScenario loaded = load(index);
      lengthen(loaded.scenario, written, factor, keeps_windows);
      longer = run_longer(std::move(loaded), firsts[index], own);
    }
    set_design(written, longer ? *longer : written, firsts[index].steps, result, confidence);
  });
}

void name_designs(CompareResult& result, int scenarios, const Grid& grid) {
  std::set<std::string> names;
  std::vector<std::pair<std::string, const Remarks*>> remarks;
  for (int index = 0; index < std::ssize(result.designs); ++index) {
    std::string& name = result.designs[index].name;
    if (const std::string label = grid.label(index % grid.size()); !label.empty())
      name = scenarios == 1 ? label : fmt::format("{}, {}", name, label);
    if (!names.insert(name).second) name += fmt::format(" ({})", index + 1);
    remarks.emplace_back(name, &result.designs[index]);
  }
  result.warnings = gather_warnings(remarks);
}

}  // namespace

CompareResult compare_study(int scenarios, const Grid& grid, const DesignLoader& load,
                            const StudyOptions& options, double confidence) {
  const int count = scenarios * grid.size();
  if (count < 2)
    throw InputError("compare needs two designs or more. Name another scenario, or add --vary KEY=A,B.");
  if (count > limits::compared_designs)
    throw InputError("{} designs is past the limit of {}. Use `trainsim sweep`.", count,
                     limits::compared_designs);
  // A mistake in the last design should not have to wait for the first ones.
  for (int index = 0; index < count; ++index) load(index);
  CompareResult result;
  result.designs.resize(count);
  std::vector<FirstRun> firsts(count);
  study_each(count, options, "simulating designs", [&](int index, const StudyOptions& own) {
    const LoadedScenario loaded = load(index);
    try {
      firsts[index] = run_as_written(result.designs[index], loaded, own);
    } catch (const InputError& error) {
      const std::string label = grid.label(index % grid.size());
      throw error.met_in(
          fmt::format("the design {}{}{}", loaded.scenario.name, label.empty() ? "" : ", ", label),
          error.cures);
    }
  });
  name_designs(result, scenarios, grid);
  run_equal_work(result, firsts, load, options, confidence);

  std::vector<const Design*> designs;
  for (const ComparedRun& each : result.designs) designs.push_back(&each.design);
  const Judge judge(designs, Chances());
  for (const Goal goal : all_of<Goal>()) result.rankings[goal] = judge.rank(goal);
  check_fairness(result, grid, load, options);
  explain(result, judge);
  return result;
}

}  // namespace trainsim
