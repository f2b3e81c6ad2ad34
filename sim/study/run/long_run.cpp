#include "sim/study/run/long_run.hpp"

#include <numeric>

#include "sim/run/replicas.hpp"

namespace trainsim {
namespace {

using ReplicaFigure = std::function<double(const Replica&)>;

double mean_of(const Replicas& replicas, const ReplicaFigure& figure) {
  double sum = 0;
  for (const Replica& replica : replicas) sum += figure(replica);
  return sum / std::ssize(replicas);
}

/// The job as it is, and then on each other base of recovery. Those need only enough replicas to say a
/// figure, and no more time than it takes to see it.
std::vector<JobPlan> plans_of(const PreparedRun& run) {
  constexpr double enough_faults = 20'000;
  constexpr double fewest_replicas = 40;
  std::vector<JobPlan> plans{run.plan};
  const double faults = run.plan.ideal_length() / mtbf_of(run.faults.causes);
  if (faults == 0) return plans;
  for (const Recovery& recovery : run.scenario.other_recoveries) {
    JobPlan& plan = plans.emplace_back(run.plan);
    plan.recovery = run.resolved(recovery);
    plan.every_nth_replica = std::max(
        1, static_cast<int>(run.scenario.replicas / std::max(fewest_replicas, enough_faults / faults)));
    for (PhasePlan& phase : plan.phases)
      phase.window = std::min(phase.window, 3 * phase.ideal_length() + day);
  }
  return plans;
}

void add_phases(RunOutcome& outcome, const PreparedRun& prepared, const Replicas& replicas) {
  LongRun& run = outcome.run;
  for (std::size_t index = 0; index < prepared.phases.size(); ++index) {
    const Scenario& scenario = prepared.phases[index].scenario;
    const double steps = mean_of(replicas, [&](const Replica& each) { return each.phases[index].steps; });
    const auto tokens =
        scenario.has_batch ? std::optional(steps * scenario.job.tokens_per_step()) : std::nullopt;
    run.tokens =
        tokens && (run.tokens || index == 0) ? std::optional(run.tokens.value_or(0) + *tokens) : std::nullopt;
    if (outcome.phases.empty()) continue;
    PhaseFigures& phase = outcome.phases[index];
    std::tie(phase.steps, phase.tokens) = std::pair(steps, tokens);
    phase.wall_time = spread_of<Seconds>(
        replicas, [&](const Replica& each) { return each.phases[index].wall_time.value(); });
  }
}

void add_spares(LongRun& run, const SpareStock& stock, const Replicas& replicas) {
  run.spares_needed = spares_needed(replicas, stock);
  if (!stock.minds_places()) return;
  run.spare_domains_needed =
      spread_of(replicas, [&](const Replica& each) { return stock.domains_for(each.spares_wanted.berths); });
  run.spares_at_home = std::accumulate(stock.at_home.begin(), stock.at_home.end(), 0);
}

void sum_up(RunOutcome& outcome, const PreparedRun& prepared, const Replicas& replicas) {
  const Scenario& scenario = prepared.scenario;
  LongRun& run = outcome.run;
  run.replicas = scenario.replicas;
  run.is_window = prepared.plan.is_window();
  run.goodput = goodput_of(replicas);
  run.wall_time = spread_of<Seconds>(replicas, [](const Replica& each) { return each.wall_time.value(); });
  run.faults = spread_of(replicas, &Replica::faults);
  run.planned_stops = spread_of(replicas, &Replica::planned_stops);
  run.restarts = spread_of(replicas, &Replica::restarts);
  run.heals = mean_of(replicas, &Replica::heals);
  run.faults_on_lemons = mean_of(replicas, &Replica::faults_on_lemons);
  run.recovery = scenario.recovery.base;
  add_spares(run, prepared.faults.spares, replicas);
  run.breakdown = mean_breakdown(replicas);
  run.steps = mean_of(replicas, &Replica::steps);
  add_phases(outcome, prepared, replicas);
  run.job_mtbf = mtbf_of(prepared.faults.causes, interrupts);
  run.restart = prepared.plan.recovery.restart->mean();
  for (std::size_t index = 0; const Cause& cause : prepared.faults.causes) {
    (is_unplanned(cause) ? run.faults_by_cause : run.planned_stops_by_cause)
        .emplace_back(cause.name,
                      mean_of(replicas, [&](const Replica& each) { return each.by_cause[index]; }));
    if (cause.effect->passes()) run.passing_faults += run.faults_by_cause.back().second;
    ++index;
  }
  for (const auto& [name, count] :
       {std::pair{"upkeep", &Replica::upkeeps}, {"time_limit", &Replica::time_limits}}) {
    if (const double mean = mean_of(replicas, count); mean > 0)
      run.planned_stops_by_cause.emplace_back(name, mean);
  }
  for (const Store store : all_of<Store>())
    run.restores[store] = mean_of(replicas, [&](const Replica& each) { return each.restores[store]; });
  run.restores_from_nothing = mean_of(replicas, &Replica::restores_from_nothing);
  run.start = scenario.length.start;
  run.deadline = scenario.length.deadline;
  const StepError error = outcome.step_error();
  if (run.deadline)
    run.deadline_probability = mean_of(
        replicas, [&](const Replica& each) { return error.odds_within(*run.deadline / each.wall_time); });
  for (const Replica& each : replicas)
    outcome.lucks.push_back({each.wall_time, each.parts[RunPart::productive]});

  const auto& trace = scenario.failures.trace;
  if (trace && trace->mode == TraceMode::replay && run.wall_time.p95 > trace->span)
    outcome.warn(Concern::doubtful_input, "failures.mode",
                 "the run outlasts the trace, which ends after {}; no fault is replayed in the last {}. Set "
                 "failures.mode to resample.",
                 show(trace->span), show(run.wall_time.p95 - trace->span));
  if (run.goodput.mean < 0.01)
    outcome.warn(Concern::hopeless, "", "the job makes almost no progress{}. See where the run's time goes.",
                 run.is_window ? " and would never finish" : "");
}

}  // namespace

Spread<double> goodput_of(const Replicas& replicas) { return spread_of(replicas, &Replica::goodput); }

RunBreakdown mean_breakdown(const Replicas& replicas) {
  RunBreakdown mean;
  for (const RunPart part : all_of<RunPart>())
    mean[part] = Seconds(mean_of(replicas, [&](const Replica& each) { return each.parts[part].value(); }));
  return mean;
}

Spread<double> spares_needed(const Replicas& replicas, const SpareStock& stock) {
  return spread_of(replicas, [&](const Replica& each) {
    return stock.nodes_for(each.spares_wanted.nodes_down, each.spares_wanted.berths);
  });
}

Replicas add_long_run(RunOutcome& outcome, const PreparedRun& prepared, const StudyOptions& options) {
  prepared.check_effort(1);
  const std::vector<JobPlan> plans = plans_of(prepared);
  std::vector<Replicas> replicas =
      simulate_replicas(prepared.faults, plans, prepared.scenario.replicas, options.jobs,
                        [&](double share) { options.report("replaying faults", share); });
  sum_up(outcome, prepared, replicas.front());
  for (std::size_t index = 1; index < plans.size(); ++index)
    outcome.run.goodput_by_recovery.emplace_back(plans[index].recovery.base,
                                                 goodput_of(replicas[index]).mean);
  return std::move(replicas.front());
}

}  // namespace trainsim
