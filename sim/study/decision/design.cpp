#include "sim/study/decision/design.hpp"

#include <numeric>

namespace trainsim {
namespace {

/// How long work takes that would take `work` on the GPUs that are not held throughout. It goes faster or
/// slower in proportion as holds end or last.
Seconds beside_holds(const Design& design, Seconds work) {
  std::vector<Hold> holds = design.holds;
  std::ranges::sort(holds, {}, &Hold::duration);
  int free = design.gpus;
  for (const Hold& hold : holds) free -= hold.gpus;
  Seconds gpu_time = work * (design.gpus - design.held_throughout);
  Seconds now;
  for (const Hold& hold : holds) {
    if (free > 0 && (hold.duration - now) * free >= gpu_time) break;
    gpu_time -= (hold.duration - std::exchange(now, hold.duration)) * free;
    free += hold.gpus;
  }
  return holds.empty() ? work : now + gpu_time / free;
}

/// How long a hold is paid for. It is the same for every design, however late that is delivered.
Seconds paid_part(const Hold& hold, const Design& design) {
  return std::min(hold.duration, design.limits.deadline.value_or(forever));
}

/// For how long the whole cluster is paid, or what that amounts to.
Seconds time_paid(const Design& design, Seconds working) {
  const std::optional<Seconds> deadline = design.limits.deadline;
  Seconds whole = working;
  if (design.is_paid_to_the_deadline && deadline) whole = std::max(*deadline - design.lead_time, working);
  for (const Hold& hold : design.holds) {
    if (design.is_paid_to_the_deadline && !deadline) whole = std::max(whole, hold.duration);
  }
  Seconds paid = whole + (design.is_paid_to_the_deadline && deadline ? design.lead_time : Seconds());
  for (const Hold& hold : design.holds)
    paid += std::max(Seconds(), paid_part(hold, design) - whole) * hold.gpus / design.gpus;
  return paid;
}

/// How many times as many GPUs its pieces would have been given, to meet the deadline as well as they do now.
double growth_for_deadline(const Design& design, double slower) {
  // With more time than this to spare, it is memory or a whole rack that set the size.
  constexpr double sized_by_time = 0.8;
  if (!design.limits.deadline || *design.limits.deadline <= design.lead_time) return 1;
  const double used =
      (design.prospects.sure_time - design.lead_time) / (*design.limits.deadline - design.lead_time);
  return used > sized_by_time ? slower * std::max(used, 1.0) : std::max(used * slower, 1.0);
}

}  // namespace

Piece Piece::of(const RunOutcome& run, std::vector<Seconds> steps) {
  const Seconds productive = std::max(run.run.breakdown[RunPart::productive], microsecond);
  const Seconds lost = std::max(run.run.wall_time.mean - productive, Seconds());
  Piece piece{{}, run.lucks, std::move(steps), run.step_error()};
  const double placed = piece.mean_step() / piece.steps.front();
  piece.mean = {productive * placed, lost * placed};
  piece.energy_at_work = run.cost.energy_at_work * (hour / productive);
  piece.energy_when_stopped =
      (run.cost.parts[CostPart::energy] - run.cost.energy_at_work) * (hour / std::max(lost, microsecond));
  piece.choice = run.choice;
  piece.tokens_per_step = run.step.tokens_per_s.value_or(0) * run.step.time.value();
  if (run.accuracy) piece.step_parts = run.step.breakdown;
  return piece;
}

Seconds Piece::mean_step() const {
  return std::accumulate(steps.begin(), steps.end(), Seconds()) / std::ssize(steps);
}

void Piece::slow_down(double factor) {
  mean = {mean.productive * factor, mean.lost * factor};
  for (Seconds& step : steps) step *= factor;
  if (!step_parts) return;
  for (Seconds& part : step_parts->values) part *= factor;
}

std::vector<RunTime> Design::mean_runs() const {
  std::vector<RunTime> runs(pieces.size());
  std::ranges::transform(pieces, runs.begin(), &Piece::mean);
  return runs;
}

Turnout Design::turnout(std::span<const RunTime> runs, const Shift& shift) const {
  Seconds packed;
  Seconds longest;
  Dollars energy;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Piece& piece = pieces[index];
    const RunTime run{runs[index].productive * shift.time, runs[index].lost * shift.time};
    packed += run.whole() * piece.share;
    longest = std::max(longest, run.whole() * piece.waves);
    energy +=
        (piece.energy_at_work * (run.productive / hour) + piece.energy_when_stopped * (run.lost / hour)) *
        piece.share;
  }
  for (const Hold& hold : holds) energy += energy_of_held_gpu * hold.gpus * (paid_part(hold, *this) / hour);

  const Seconds working = std::max(beside_holds(*this, packed), longest);
  const Seconds paid = time_paid(*this, working);
  CostByPart cost = hourly * (paid / hour);
  cost[CostPart::energy] = energy + hourly[CostPart::energy] * (std::max(paid - packed, Seconds()) / hour);
  cost = cost * shift.cost;
  return {working, lead_time + working, cost, is_rented ? cost.sum() : capex * shift.price,
          peak * shift.power};
}

Turnout Design::resized_turnout(std::span<const RunTime> runs, const Shift& shift) const {
  const Turnout changed = turnout(runs, shift);
  if (!sized_for || (sized_for == Goal::fastest && is_rented)) return changed;
  const Turnout before = predicted();
  const double held = 1.0 * held_throughout / gpus;
  double speedup = growth_for_deadline(*this, changed.working / before.working);
  if (sized_for == Goal::fastest)
    speedup =
        std::max((std::min(share_of_caps(before), 1.0) / share_of_caps(changed) - held) / (1 - held), 1e-3);
  const double growth = std::lerp(speedup, 1.0, held);
  return turnout(runs,
                 {shift.time / speedup, shift.price * growth, shift.cost * growth, shift.power * growth});
}

std::vector<Seconds> Design::cluster_times() const {
  std::vector<Seconds> times;
  times.reserve(pieces.size());
  for (const Piece& piece : pieces) times.push_back(piece.mean.whole() * piece.share);
  if (times.empty()) return times;
  const Seconds packed = std::accumulate(times.begin(), times.end(), Seconds());
  const Seconds stretched = beside_holds(*this, packed);
  for (Seconds& time : times) time *= stretched / packed;
  // What is left is spent waiting for the longest chain of copies.
  const auto longest =
      std::ranges::max_element(pieces, {}, [](const Piece& each) { return each.mean.whole() * each.waves; });
  times[longest - pieces.begin()] += predicted().working - stretched;
  return times;
}

double Design::share_of_caps(const Turnout& turnout) const {
  return std::max(limits.budget ? turnout.price / *limits.budget : 0,
                  limits.power ? turnout.peak / *limits.power : 0);
}

double Design::share_of_limits(const Turnout& turnout) const {
  if (pieces.empty() || !limits.deadline) return share_of_caps(turnout);
  const Seconds sure =
      lead_time + (prospects.sure_time - lead_time) * (turnout.working / predicted().working);
  return std::max(share_of_caps(turnout), sure / *limits.deadline);
}

std::vector<Limit> Design::broken_limits() const {
  std::vector<Limit> broken;
  if (!fits) broken.push_back(Limit::memory);
  if (limits.budget && predicted().price > *limits.budget) broken.push_back(Limit::budget);
  if (limits.power && peak > *limits.power) broken.push_back(Limit::power);
  if (!pieces.empty() && limits.deadline && prospects.sure_time > *limits.deadline)
    broken.push_back(Limit::deadline);
  return broken;
}

}  // namespace trainsim
