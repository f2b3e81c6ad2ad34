#include "sim/study/decision/plan/design.hpp"

namespace trainsim {

double PlannedDesign::share_of_caps(const PlanLimits& limits, double price_factor,
                                    double power_factor) const {
  return std::max(limits.budget ? price() * price_factor / *limits.budget : 0,
                  is.power_limit ? is.peak * power_factor / *is.power_limit : 0);
}

std::vector<Limit> PlannedDesign::broken_limits(const PlanLimits& limits) const {
  std::vector<Limit> broken;
  if (!fits()) broken.push_back(Limit::memory);
  if (limits.budget && price() > *limits.budget) broken.push_back(Limit::budget);
  if (is.power_limit && is.peak > *is.power_limit) broken.push_back(Limit::power);
  if (fits() && limits.deadline && is.sure_time > *limits.deadline) broken.push_back(Limit::deadline);
  return broken;
}

Seconds PlannedDesign::time_for(const std::function<Seconds(std::size_t)>& run_of) const {
  Seconds packed;
  Seconds longest;
  for (std::size_t index = 0; index < work.size(); ++index) {
    const Seconds run = run_of(index);
    packed += run * work[index].is.share;
    longest = std::max(longest, run * work[index].is.waves);
  }
  return std::max(packed, longest);
}

PlanDraws::PlanDraws(const Plan& plan) : plan_(plan) {
  for (const UncertainInput& input : plan.uncertain) inputs_.push_back(normal_draws(mix(0, input.name)));
}

Shift PlanDraws::inputs(const PlannedDesign& design, int draw) const {
  Shift total;
  for (std::size_t input = 0; input < design.effects.size(); ++input) {
    const double reach = inputs_[input][draw] / p95_deviations;
    const Shift& end = reach > 0 ? design.effects[input].high : design.effects[input].low;
    for (double Shift::*figure : {&Shift::time, &Shift::price, &Shift::power})
      total.*figure *= std::pow(end.*figure, std::abs(reach));
  }
  return total;
}

Seconds PlanDraws::time(const PlannedDesign& design, std::span<const Draws> step_factors, int draw) const {
  return design.time_for([&](std::size_t index) {
    const WorkFigures& work = design.work[index];
    // Over many copies luck evens out, but one operator runs them all.
    const WorkFigures::WallTime& lucky = work.wall_times[(draw + index) % work.wall_times.size()];
    const double luck = (lucky.taken / lucky.expected - 1) / std::sqrt(plan_.work[index].count);
    return work.wall_times[draw % work.wall_times.size()].expected * (1 + luck) * step_factors[index][draw];
  }) * inputs(design, draw).time;
}

void PlanDraws::sum_up(PlannedDesign& design) const {
  if (!design.fits()) return;
  std::vector<StepError> errors;
  for (const WorkFigures& work : design.work) errors.push_back(work.error);
  const std::vector<Draws> factors = draw_step_factors(errors, 0);
  std::vector<double> times(draw_count);
  for (int draw = 0; draw < draw_count; ++draw) times[draw] = time(design, factors, draw).value();
  std::ranges::sort(times);
  design.is.time = spread_of<Seconds>(times);
  design.is.sure_time =
      Seconds(times[static_cast<std::size_t>(std::ceil(plan_.limits.confidence * draw_count - 1e-9)) - 1]);
  const auto in_time =
      std::ranges::upper_bound(times, plan_.limits.deadline.value_or(forever).value()) - times.begin();
  design.is.deadline_probability = static_cast<double>(in_time) / draw_count;
}

}  // namespace trainsim
