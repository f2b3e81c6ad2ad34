#include <numeric>

#include "sim/run/trials.hpp"
#include "sim/study/decision/odds.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {
namespace {

using TrialFigure = std::function<double(const Trial&)>;

double mean_of(const Trials& trials, const TrialFigure& figure) {
  double sum = 0;
  for (const Trial& trial : trials) sum += figure(trial);
  return sum / std::ssize(trials);
}

/// It needs only enough trials to say a figure.
double goodput_with(const Recovery& recovery, const PreparedRun& run, const Trials& trials,
                    const StudyOptions& options) try {
  constexpr double enough_faults = 15'000;
  const PreparedRun variant(run.scenario_with(recovery), run, options);
  const auto time = time_for_work(
      simulate_patiently(variant, variant.setup, trials_for_faults(run, enough_faults), options.jobs),
      trials);
  return time ? Seconds(1) / time->sum() : 0;
} catch (const InputError&) {
  // That way the job could never finish.
  return 0;
}

void add_phases(RunOutcome& outcome, const PreparedRun& prepared, const Trials& trials) {
  LongRun& run = outcome.run;
  for (std::size_t index = 0; index < prepared.phases.size(); ++index) {
    const Phase& own = prepared.scenario.phases[index];
    const double steps = mean_of(trials, [&](const Trial& each) { return each.phases[index].steps; });
    const auto tokens = own.has_batch ? std::optional(steps * own.job.tokens_per_step()) : std::nullopt;
    run.tokens =
        tokens && (run.tokens || index == 0) ? std::optional(run.tokens.value_or(0) + *tokens) : std::nullopt;
    if (outcome.phases.empty()) continue;
    PhaseFigures& phase = outcome.phases[index];
    std::tie(phase.steps, phase.tokens) = std::pair(steps, tokens);
    phase.wall_time =
        spread_of<Seconds>(trials, [&](const Trial& each) { return each.phases[index].wall_time.value(); });
  }
}

void add_spares(LongRun& run, const FaultSetup& faults, const Trials& trials) {
  const SpareStock& stock = faults.spares;
  run.spares_needed = spread_of(trials, [&](const Trial& each) {
    return stock.nodes_for(each.spares_wanted.nodes_down, each.spares_wanted.berths);
  });
  run.spares_advice = advise_spares(trials, faults);
  if (!stock.minds_places()) return;
  run.spare_domains_needed =
      spread_of(trials, [&](const Trial& each) { return stock.domains_for(each.spares_wanted.berths); });
  run.spares_at_home = std::accumulate(stock.at_home.begin(), stock.at_home.end(), 0);
}

void add_causes(LongRun& run, const std::vector<Cause>& causes, const Trials& trials) {
  for (std::size_t index = 0; index < causes.size(); ++index) {
    const Cause& cause = causes[index];
    const double mean = mean_of(trials, [&](const Trial& each) { return each.by_cause[index]; });
    if (cause.needs_fix) {
      run.stops_by_cause.emplace_back(cause.name, mean);
    } else {
      (is_fault(cause) ? run.faults_by_cause : run.planned_stops_by_cause).emplace_back(cause.name, mean);
    }
    if (cause.effect->passes()) run.passing_faults += mean;
  }
  for (const auto& [name, count] :
       {std::pair{"upkeep", &Trial::upkeeps}, {"time_limit", &Trial::time_limits}}) {
    if (const double mean = mean_of(trials, count); mean > 0)
      run.planned_stops_by_cause.emplace_back(name, mean);
  }
}

/// A figure of each trial, under each of several errors of the step.
template <class Value>
Spread<Value> spread_with(const StepError& error, const Trials& trials,
                          const std::function<double(const Trial&, double step_factor)>& figure) {
  const Draws deviations = normal_draws(0);
  const std::size_t rounds =
      error == StepError() ? 1 : std::max<std::size_t>(1, deviations.size() / trials.size());
  std::vector<double> values(rounds * trials.size());
  for (std::size_t draw = 0; draw < values.size(); ++draw)
    values[draw] = figure(trials[draw % trials.size()], error.factor(deviations[draw % deviations.size()]));
  return spread_of<Value>(std::move(values));
}

std::vector<Unknown> unknowns_of(const RunOutcome& outcome, const PreparedRun& prepared) {
  constexpr double telling_range = 1.005;
  std::vector<Unknown> unknowns;
  if (const auto& known = outcome.accuracy; known && !prepared.setup.is_window())
    unknowns.push_back({std::nullopt, known->longest / known->shortest});
  for (const Practice practice : all_of<Practice>()) {
    const double range =
        prepared.setup.varies[practice] ? range_from(practice, prepared.faults, prepared.setup) : 1;
    if (range > telling_range) unknowns.push_back({practice, range});
  }
  std::ranges::stable_sort(unknowns, std::greater(), &Unknown::range);
  return unknowns;
}

void add_lucks(RunOutcome& outcome, const PreparedRun& prepared, const Trials& trials) {
  const FaultSetup& faults = prepared.faults;
  for (const Trial& each : trials) outcome.lucks.push_back({each.wall_time, each.parts[RunPart::productive]});
  if (faults.operators.empty()) return;
  for (std::size_t index = 0; index < trials.size(); ++index)
    outcome.lucks[index].expected_loss =
        std::expm1(std::clamp(expected_loss(faults, prepared.setup, faults.operators[index]), 1e-9, 30.0));
}

void judge_long_run(RunOutcome& outcome, const Scenario& scenario) {
  constexpr double long_wait = 0.1;
  constexpr int many_trials = 500;
  constexpr double noisy_goodput = 0.02;
  const LongRun& run = outcome.run;
  const auto& incident_list = scenario.failures.incident_list;
  if (incident_list && incident_list->mode == ListMode::replay && run.wall_time.p95 > incident_list->span)
    outcome.warn(Concern::doubtful_input, "failures.mode",
                 "the run outlasts the trace, which ends after {}; no fault is replayed in the last {}. Set "
                 "failures.mode to resample.",
                 show(incident_list->span), show(run.wall_time.p95 - incident_list->span));
  if (scenario.recovery.policy == ShortagePolicy::shrink &&
      run.share_of(RunPart::waiting_for_nodes) > long_wait)
    outcome.warn(
        Concern::doubtful_input, "recovery.spares",
        "the job waits for repairs for {} of its time, because it has no data-parallel replica that it "
        "can drop. Raise recovery.spares to {}.",
        show_percent(run.share_of(RunPart::waiting_for_nodes), 0), std::max(1, run.spares_advice.nodes));
  if (run.trials >= many_trials && run.goodput.standard_error > noisy_goodput)
    outcome.warn(Concern::imprecise, "simulation.replicas",
                 "a few trials with rare, long losses decide the goodput, so it may be {:.0f} points off. "
                 "Raise simulation.replicas.",
                 100 * 2 * run.goodput.standard_error);
  if (run.goodput.mean < 0.01)
    outcome.warn(Concern::hopeless, "", "the job makes almost no progress{}. See where the run's time goes.",
                 run.is_window ? " and would never finish" : "");
}

void sum_up(RunOutcome& outcome, const PreparedRun& prepared, const Trials& trials) {
  const Scenario& scenario = prepared.scenario;
  LongRun& run = outcome.run;
  run.trials = scenario.trials;
  run.is_window = prepared.setup.is_window();
  run.goodput = goodput_of(trials);
  run.wall_time = spread_of<Seconds>(trials, [](const Trial& each) { return each.wall_time.value(); });
  run.faults = spread_of(trials, &Trial::faults);
  run.planned_stops = spread_of(trials, &Trial::planned_stops);
  run.stops = spread_of(trials, &Trial::stops);
  run.restarts = spread_of(trials, &Trial::restarts);
  run.heals = mean_of(trials, &Trial::heals);
  run.faults_on_lemons = mean_of(trials, &Trial::faults_on_lemons);
  run.recovery = scenario.recovery.base;
  add_spares(run, prepared.faults, trials);
  run.breakdown = mean_breakdown(trials);
  run.steps = mean_of(trials, &Trial::steps);
  add_phases(outcome, prepared, trials);
  run.job_mtbf = mtbf_of(prepared.faults.causes, interrupts);
  run.restart = prepared.setup.recovery.restart->mean();
  add_causes(run, prepared.faults.causes, trials);
  for (const Store store : all_of<Store>())
    run.restores[store] = mean_of(trials, [&](const Trial& each) { return each.restores[store]; });
  run.restores_from_nothing = mean_of(trials, &Trial::restores_from_nothing);
  run.start = scenario.main().length.start;
  run.deadline = scenario.main().length.deadline;
  const StepError error = outcome.step_error();
  if (run.deadline)
    run.deadline_probability =
        mean_of(trials, [&](const Trial& each) { return error.odds_within(*run.deadline / each.wall_time); });
  if (run.is_window) {
    run.steps_done = spread_with<double>(
        error, trials, [](const Trial& each, double factor) { return each.steps / factor; });
  } else {
    run.finish = spread_with<Seconds>(
        error, trials, [](const Trial& each, double factor) { return each.wall_time.value() * factor; });
  }
  run.unknowns = unknowns_of(outcome, prepared);
  run.covers_operators =
      std::ranges::any_of(run.unknowns, [](const Unknown& each) { return each.practice.has_value(); });
  add_lucks(outcome, prepared, trials);
}

}  // namespace

Spread<double> goodput_of(const Trials& trials) {
  return spread_of_share(
      trials, [](const Trial& each) { return each.parts[RunPart::productive].value(); },
      [](const Trial& each) { return each.wall_time.value(); });
}

SparesAdvice advise_spares(const Trials& trials, const FaultSetup& faults) {
  // An operator learns its fault rate, and keeps spares for that rate and not for the worst that is
  // published.
  constexpr double near_typical = 1.2;
  std::vector<double> nodes;
  std::vector<double> domains;
  for (int index = 0; index < std::ssize(trials); ++index) {
    const double rate = faults.operator_of(index).factor[Practice::fault_rate];
    if (rate > near_typical || rate < 1 / near_typical) continue;
    const SparesWanted& wanted = trials[index].spares_wanted;
    nodes.push_back(faults.spares.nodes_for(wanted.nodes_down, wanted.berths));
    domains.push_back(faults.spares.domains_for(wanted.berths));
  }
  return {static_cast<int>(spread_of(nodes).p95), static_cast<int>(spread_of(domains).p95)};
}

int paid_spares(const Trials& trials, const FaultSetup& faults) {
  return faults.recovery.spares.count(faults.fleet) ? faults.spares.nodes()
                                                    : advise_spares(trials, faults).nodes;
}

Trials add_long_run(RunOutcome& outcome, const PreparedRun& prepared,
                    std::span<const Recovery> other_recoveries, const StudyOptions& options) {
  prepared.check_effort(1);
  Trials trials =
      std::move(simulate_trials(prepared.faults, {&prepared.setup, 1}, prepared.scenario.trials, options.jobs,
                                [&](double share) { options.report("replaying faults", share); })
                    .front());
  sum_up(outcome, prepared, trials);
  judge_long_run(outcome, prepared.scenario);
  if (mtbf_of(prepared.faults.causes) == forever) return trials;
  for (const Recovery& recovery : other_recoveries)
    outcome.run.goodput_by_recovery.emplace_back(recovery.base,
                                                 goodput_with(recovery, prepared, trials, {options.jobs}));
  return trials;
}

}  // namespace trainsim
