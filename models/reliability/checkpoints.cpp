#include "models/reliability/checkpoints.hpp"

#include <algorithm>
#include <boost/math/special_functions/lambert_w.hpp>
#include <utility>

#include "models/reliability/failures.hpp"

namespace trainsim {

bool copy_survives(Store store, int copies, const Cause& cause, bool takes_nodes) {
  if (store == Store::shared) return true;
  if (cause.effect->corrupts) return false;
  if (cause.per == Scope::job) return store == Store::local && !takes_nodes;
  return !takes_nodes || copies > 1;
}

bool nearby_copy_survives(const Cause& cause, bool takes_nodes, const CheckpointPolicy& policy) {
  const auto survives = [&](Store store) {
    const TierPolicy& tier = policy.tiers[store];
    return tier.enabled && tier.interval != forever && copy_survives(store, tier.copies, cause, takes_nodes);
  };
  return survives(Store::memory) || survives(Store::local);
}

double exact_goodput(Seconds mtbf, Seconds interval, Seconds save, Seconds recovery) {
  return interval / mtbf / (std::exp(recovery / mtbf) * std::expm1((interval + save) / mtbf));
}

Seconds young_daly_interval(Seconds mtbf, Seconds save) {
  return mtbf == forever ? forever : mtbf * std::sqrt(2 * (save / mtbf));
}

Seconds optimal_interval(Seconds mtbf, Seconds save) {
  // Near the branch point Lambert W loses its digits, and the first order is exact enough.
  if (save / mtbf < 1e-9) return young_daly_interval(mtbf, save);
  return mtbf * (1 + boost::math::lambert_w0(-std::exp(-(save / mtbf) - 1)));
}

Stretch::Stretch(Seconds step, const PerEnum<Store, SaveCycle>& cycles, const PerEnum<Store, double>& unsaved)
    : step_(step), cycles_(&cycles), mean_step_(step) {
  for (const Store store : all_of<Store>()) {
    first_save_[store] = std::max(1.0, cycles[store].every_steps - unsaved[store]);
    mean_step_ += cycles[store].cost / cycles[store].every_steps;
  }
}

double Stretch::saves_up_to(Store store, double steps) const {
  return steps < first_save_[store]
             ? 0
             : std::floor((steps - first_save_[store]) / (*cycles_)[store].every_steps) + 1;
}

Seconds Stretch::cost_up_to(double steps) const {
  Seconds cost;
  for (const Store store : all_of<Store>()) cost += (*cycles_)[store].cost * saves_up_to(store, steps);
  return cost;
}

Seconds Stretch::end_of(double steps) const { return step_ * steps + cost_up_to(steps - 1); }

double Stretch::steps_done_by(Seconds time) const {
  // A step that ends exactly now is done, whatever rounding says.
  time = time * (1 + 1e-13);
  const double guess = std::max(0.0, std::floor(time / mean_step_));
  double done = guess;
  double not_done = guess + 1;
  for (std::int64_t reach = 1; done > 0 && end_of(done) > time; reach *= 2)
    not_done = std::exchange(done, std::max(0.0, done - static_cast<double>(reach)));
  for (std::int64_t reach = 1; end_of(not_done) <= time; reach *= 2)
    done = std::exchange(not_done, not_done + static_cast<double>(reach));
  while (not_done - done > 1) {
    const double middle = std::floor((done + not_done) / 2);
    (end_of(middle) <= time ? done : not_done) = middle;
  }
  return done;
}

Seconds Stretch::saving_by(Seconds time) const {
  const double steps = steps_done_by(time);
  return std::clamp(time - step_ * steps, Seconds(), cost_up_to(steps));
}

double Stretch::newest_copy(Store store, Seconds started_by, Seconds durable_by) const {
  const SaveCycle& cycle = (*cycles_)[store];
  if (std::isinf(cycle.every_steps)) return 0;
  const double saves =
      saves_up_to(store, steps_done_by(std::min(started_by, durable_by - cycle.durable_after)));
  return saves == 0 ? 0 : first_save_[store] + (saves - 1) * cycle.every_steps;
}

}  // namespace trainsim
