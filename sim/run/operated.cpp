#include "sim/run/operated.hpp"

#include "models/evidence/known_error.hpp"

namespace trainsim {
namespace {

void scale_save(PhasePlan& phase, double factor) {
  SaveCycle& save = phase.saves[Store::shared];
  for (Seconds SaveCycle::*time :
       {&SaveCycle::stall, &SaveCycle::cost, &SaveCycle::durable_after, &SaveCycle::load})
    save.*time = std::max(Seconds(), save.*time + (phase.slower_save.*time - save.*time) * (factor - 1));
  save.every_steps = std::max(save.every_steps, save.fewest_steps(phase.step));
}

/// The work that is done again after a restore from this tier, and the restore.
Seconds setback_from(Store store, const PhasePlan& phase) {
  const SaveCycle& save = phase.saves[store];
  return std::min(phase.step * save.every_steps, phase.ideal_length()) / 2 + save.durable_after + save.load;
}

Seconds time_lost_to(const Cause& cause, const JobPlan& plan) {
  const Recovery& recovery = plan.recovery;
  const PhasePlan& phase = plan.longest_phase();
  const Seconds down = recovery.mean_downtime(cause);
  if (cause.effect->passes()) return down;
  const SaveCycle& shared = phase.saves[Store::shared];
  if (cause.effect->is_planned || cause.effect->only_slows) return shared.durable_after + down + shared.load;
  const Seconds unnoticed = recovery.time_to_detect(cause);
  if (recovery.heals(cause)) return unnoticed + recovery.regroup + down / plan.units;
  Seconds setback = setback_from(Store::shared, phase);
  if (cause.per <= Scope::node && !cause.effect->corrupts)
    setback = std::min({setback, setback_from(Store::memory, phase), setback_from(Store::local, phase)});
  return unnoticed + down + setback + cause.rollback.value_or(Interval()).at(phase.step);
}

double loss_to_shortage(const FaultPlan& faults, const JobPlan& plan, double nodes_down) {
  if (plan.recovery.spares.kind == Spares::Kind::unlimited) return 0;
  const double spares = faults.spares.nodes();
  const double droppable = plan.recovery.policy == ShortagePolicy::wait
                               ? 0
                               : (plan.units - plan.fewest_units) * plan.nodes_per_unit;
  return std::clamp(nodes_down - spares, 0.0, droppable) / faults.fleet.nodes() -
         std::log(share_of_time_covered(nodes_down, spares + droppable));
}

/// Infinite where the limit leaves no time for a step.
double loss_to_time_limit(const JobPlan& plan) {
  const Recovery& recovery = plan.recovery;
  if (recovery.time_limit.value_or(forever) >= plan.ideal_length()) return 0;
  double loss = 0;
  for (const PhasePlan& phase : plan.phases) {
    const SaveCycle& save = phase.saves[Store::shared];
    const Seconds needed =
        recovery.restart->mean() + save.load + phase.step + phase.evaluation.takes + save.durable_after;
    loss = std::max(loss, -std::log(std::max(0.0, 1 - needed / *recovery.time_limit)));
  }
  return loss;
}

double most_loss(const FaultPlan& faults, const JobPlan& plan) {
  const double typical = expected_loss(faults, plan, {});
  // A job that the typical operator finishes within the limit must not be refused for a worse one's sake.
  const double within_limit = std::log(longest_run / 2 / plan.ideal_length());
  return std::clamp(within_limit, typical, typical + most_extra_loss);
}

}  // namespace

JobPlan operated_by(JobPlan plan, const Operator& runner) {
  if (plan.varies[Practice::restart]) plan.recovery.restart->median *= runner.factor[Practice::restart];
  if (plan.varies[Practice::fix]) plan.recovery.fix->median *= runner.factor[Practice::fix];
  if (plan.varies[Practice::save]) {
    for (PhasePlan& phase : plan.phases) scale_save(phase, runner.factor[Practice::save]);
  }
  return plan;
}

double expected_loss(const FaultPlan& faults, const JobPlan& typical, const Operator& runner) {
  const JobPlan plan = operated_by(typical, runner);
  const PhasePlan& phase = plan.longest_phase();
  double loss = 0;
  for (const SaveCycle& save : phase.saves.values)
    loss += std::log1p(save.cost / (phase.step * save.every_steps));
  for (const Cause& cause : faults.causes) loss += time_lost_to(cause, plan) / cause.mtbf_under(runner);
  return loss + loss_to_shortage(faults, plan, plan.recovery.mean_nodes_down(faults.causes, runner)) +
         loss_to_time_limit(plan);
}

Operator restrained_for(const FaultPlan& faults, const JobPlan& plan, const Operator& drawn) {
  return restrained(drawn, most_loss(faults, plan),
                    [&](const Operator& each) { return expected_loss(faults, plan, each); });
}

std::vector<Operator> draw_operators(const FaultPlan& faults, const JobPlan& plan, int replicas) {
  if (std::ranges::count(plan.varies.values, true) == 0) return {};

  std::vector<Operator> operators;
  operators.reserve(replicas);
  for (int replica = 0; replica < replicas; ++replica) {
    Operator drawn = operator_of_trial(replica, faults.fleet.gpus);
    for (const Practice practice : all_of<Practice>()) {
      if (!plan.varies[practice]) drawn.factor[practice] = 1;
    }
    operators.push_back(restrained_for(faults, plan, drawn));
  }
  return operators;
}

double range_from(Practice practice, const FaultPlan& faults, const JobPlan& plan) {
  const auto loss_at = [&](double deviations) {
    Operator runner;
    runner.factor[practice] = factor_of(practice, deviations);
    return std::min(most_loss(faults, plan), expected_loss(faults, plan, runner));
  };
  return std::exp(loss_at(p95_deviations) - loss_at(-p95_deviations));
}

}  // namespace trainsim
