#include "models/evidence/known_error.hpp"
#include "sim/run/trials.hpp"

namespace trainsim {
namespace {

void scale_save(PhaseSetup& phase, double factor) {
  SaveCycle& save = phase.saves[Store::shared];
  for (Seconds SaveCycle::*time :
       {&SaveCycle::stall, &SaveCycle::cost, &SaveCycle::durable_after, &SaveCycle::load})
    save.*time = std::max(Seconds(), save.*time + (phase.slower_save.*time - save.*time) * (factor - 1));
  save.every_steps = std::max(save.every_steps, save.fewest_steps(phase.step));
}

/// The work that is done again after a restore from this store, and the restore.
Seconds setback_from(Store store, const PhaseSetup& phase) {
  const SaveCycle& save = phase.saves[store];
  return std::min(phase.step * save.every_steps, phase.ideal_length()) / 2 + save.durable_after + save.load;
}

Seconds time_lost_to(const Cause& cause, const JobSetup& setup) {
  const Recovery& recovery = setup.recovery;
  const PhaseSetup& phase = setup.longest_phase();
  const Seconds down = recovery.mean_downtime(cause);
  if (cause.effect->passes()) return down;
  const SaveCycle& shared = phase.saves[Store::shared];
  if (cause.effect->is_planned || cause.effect->only_slows) return shared.durable_after + down + shared.load;
  const Seconds unnoticed = recovery.time_to_detect(cause);
  if (recovery.heals(cause)) return unnoticed + recovery.regroup + down / setup.units;
  Seconds setback = setback_from(Store::shared, phase);
  if (cause.per <= Scope::node && !cause.effect->corrupts)
    setback = std::min({setback, setback_from(Store::memory, phase), setback_from(Store::local, phase)});
  return unnoticed + down + setback + cause.rollback.value_or(Interval()).at(phase.step);
}

double loss_to_shortage(const FaultSetup& faults, const JobSetup& setup, double nodes_down) {
  if (setup.recovery.spares.kind == Spares::Kind::unlimited) return 0;
  const double spares = faults.spares.nodes();
  const double droppable = setup.recovery.policy == ShortagePolicy::wait
                               ? 0
                               : (setup.units - setup.fewest_units) * setup.nodes_per_unit;
  return std::clamp(nodes_down - spares, 0.0, droppable) / faults.fleet.nodes() -
         std::log(share_of_time_covered(nodes_down, spares + droppable));
}

/// Infinite where the limit leaves no time for a step.
double loss_to_time_limit(const JobSetup& setup) {
  const Recovery& recovery = setup.recovery;
  if (recovery.time_limit.value_or(forever) >= setup.ideal_length()) return 0;
  double loss = 0;
  for (const PhaseSetup& phase : setup.phases) {
    const SaveCycle& save = phase.saves[Store::shared];
    const Seconds needed =
        recovery.restart->mean() + save.load + phase.step + phase.evaluation.takes + save.durable_after;
    loss = std::max(loss, -std::log(std::max(0.0, 1 - needed / *recovery.time_limit)));
  }
  return loss;
}

double most_loss(const FaultSetup& faults, const JobSetup& setup) {
  const double typical = expected_loss(faults, setup, {});
  // A job that the typical operator finishes within the limit must not be refused for a worse one's sake.
  const double within_limit = std::log(longest_run / 2 / setup.ideal_length());
  return std::clamp(within_limit, typical, typical + most_extra_loss);
}

}  // namespace

JobSetup operated_by(JobSetup setup, const Operator& runner) {
  if (setup.varies[Practice::restart]) setup.recovery.restart->median *= runner.factor[Practice::restart];
  if (setup.varies[Practice::fix]) setup.recovery.fix->median *= runner.factor[Practice::fix];
  if (setup.varies[Practice::save]) {
    for (PhaseSetup& phase : setup.phases) scale_save(phase, runner.factor[Practice::save]);
  }
  return setup;
}

double expected_loss(const FaultSetup& faults, const JobSetup& typical, const Operator& runner) {
  const JobSetup setup = operated_by(typical, runner);
  const PhaseSetup& phase = setup.longest_phase();
  double loss = 0;
  for (const SaveCycle& save : phase.saves.values)
    loss += std::log1p(save.cost / (phase.step * save.every_steps));
  for (const Cause& cause : faults.causes) loss += time_lost_to(cause, setup) / cause.mtbf_under(runner);
  return loss + loss_to_shortage(faults, setup, setup.recovery.mean_nodes_down(faults.causes, runner)) +
         loss_to_time_limit(setup);
}

Operator restrained_for(const FaultSetup& faults, const JobSetup& setup, const Operator& drawn) {
  return restrained(drawn, most_loss(faults, setup),
                    [&](const Operator& each) { return expected_loss(faults, setup, each); });
}

std::vector<Operator> draw_operators(const FaultSetup& faults, const JobSetup& setup, int trials) {
  if (std::ranges::count(setup.varies.values, true) == 0) return {};

  std::vector<Operator> operators;
  operators.reserve(trials);
  for (int trial = 0; trial < trials; ++trial) {
    Operator drawn = operator_of_trial(trial, faults.fleet.gpus);
    for (const Practice practice : all_of<Practice>()) {
      if (!setup.varies[practice]) drawn.factor[practice] = 1;
    }
    operators.push_back(restrained_for(faults, setup, drawn));
  }
  return operators;
}

double range_from(Practice practice, const FaultSetup& faults, const JobSetup& setup) {
  const auto loss_at = [&](double deviations) {
    Operator runner;
    runner.factor[practice] = factor_of(practice, deviations);
    return std::min(most_loss(faults, setup), expected_loss(faults, setup, runner));
  };
  return std::exp(loss_at(p95_deviations) - loss_at(-p95_deviations));
}

}  // namespace trainsim
