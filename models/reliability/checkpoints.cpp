#include "models/reliability/checkpoints.hpp"

#include <algorithm>
#include <boost/math/special_functions/lambert_w.hpp>
#include <unordered_set>

#include "models/reliability/failures.hpp"

namespace trainsim {

bool hold_every_copy(const std::vector<int>& nodes, int copies, int job_nodes) {
  copies = std::min(copies, job_nodes);
  if (std::ssize(nodes) < copies) return false;
  const std::unordered_set<int> held(nodes.begin(), nodes.end());
  return std::ranges::any_of(nodes, [&](int first) {
    int found = 1;
    while (found < copies && held.contains((first + found * (job_nodes / copies)) % job_nodes)) ++found;
    return found == copies;
  });
}

bool copy_survives(Store store, int copies, const Cause& cause, bool takes_nodes, const Fleet& fleet,
                   int unit) {
  if (store == Store::shared) return true;
  if (cause.effect->corrupts || cause.rollback) return false;
  if (cause.per == Scope::job) return store == Store::local && !takes_nodes;
  if (!takes_nodes) return true;
  if (cause.per <= Scope::node) return std::min(copies, fleet.nodes()) > 1;
  return !hold_every_copy(fleet.nodes_of[cause.per][unit], copies, fleet.nodes());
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

Stretch::Stretch(Seconds step, const PerEnum<Store, SaveCycle>& cycles, const PerEnum<Store, double>& unsaved,
                 const Evaluation& evaluation, double first_step, double evaluated_up_to)
    : step_(step),
      cycles_(&cycles),
      evaluation_{evaluation.every_steps, evaluation.every_steps, evaluation.takes},
      mean_step_(step) {
  if (std::isfinite(evaluation.every_steps)) {
    const double since = std::fmod(first_step, evaluation.every_steps);
    evaluation_.first = since == 0 && first_step > evaluated_up_to ? 0 : evaluation.every_steps - since;
    mean_step_ += evaluation.takes / evaluation.every_steps;
  }
  for (const Store store : all_of<Store>()) {
    const SaveCycle& cycle = cycles[store];
    saves_[store] = {std::max(1.0, cycle.every_steps - unsaved[store]), cycle.every_steps, cycle.cost};
    mean_step_ += cycle.cost / cycle.every_steps;
  }
}

Seconds Stretch::saving_up_to(double steps) const {
  Seconds cost;
  for (const Cycle& save : saves_.values) cost += save.cost * save.count_up_to(steps);
  return cost;
}

Seconds Stretch::end_of(double steps) const {
  return step_ * steps + saving_up_to(steps - 1) + evaluating_up_to(steps - 1);
}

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

/// After a step, the saves come first.
std::pair<Seconds, Seconds> Stretch::pauses_by(Seconds time, double steps) const {
  const Seconds paused = std::max(Seconds(), time - step_ * steps);
  const Seconds saving = std::clamp(paused - evaluating_up_to(steps - 1), Seconds(), saving_up_to(steps));
  return {saving, std::min(paused - saving, evaluating_up_to(steps))};
}

double Stretch::newest_copy(Store store, Seconds started_by, Seconds durable_by) const {
  const SaveCycle& cycle = (*cycles_)[store];
  if (std::isinf(cycle.every_steps)) return 0;
  const double saves =
      saves_[store].count_up_to(steps_done_by(std::min(started_by, durable_by - cycle.durable_after)));
  return saves == 0 ? 0 : first_save(store) + (saves - 1) * cycle.every_steps;
}

}  // namespace trainsim
