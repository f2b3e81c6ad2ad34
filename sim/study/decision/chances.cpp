#include "sim/study/decision/chances.hpp"

#include <numeric>

#include "models/random.hpp"

namespace trainsim {
namespace {

/// Designs meet the same placement and hashing in a draw.
Seconds step_in(const Piece& piece, int draw) { return piece.steps[mix(0, draw) % piece.steps.size()]; }

/// The time that is lost for each productive second, by operator. A formula says how operators differ, and
/// the trials say how much they lose together.
class Losses {
 public:
  explicit Losses(const Piece& piece) : lucks_(piece.lucks) {
    overall_ = scale_over([](std::size_t trial) { return trial; });
    for (std::uint64_t sample = 0; sample < resamples; ++sample)
      resampled_.push_back(scale_over([&](std::size_t trial) { return mix(sample, trial) % lucks_.size(); }));
  }

  double expected(int trial) const { return luck_of(trial).expected_loss * overall_; }
  /// The same, had other trials been run. Designs resample alike, so what their trials share cancels.
  double with_its_error(int draw) const {
    return luck_of(draw).expected_loss * resampled_[mix(1, draw) % resamples];
  }
  /// A trial's wall time over what its operator could expect.
  double luck(int trial) const {
    return luck_of(trial).wall_time / std::max(luck_of(trial).productive, microsecond) /
           (1 + expected(trial));
  }

 private:
  static constexpr std::uint64_t resamples = 100;

  const Luck& luck_of(int trial) const { return lucks_[trial % lucks_.size()]; }
  template <class Pick>
  double scale_over(Pick pick) const {
    Seconds lost;
    Seconds expected;
    for (std::size_t trial = 0; trial < lucks_.size(); ++trial) {
      const Luck& luck = lucks_[pick(trial)];
      lost += luck.wall_time - luck.productive;
      expected += std::max(luck.productive, microsecond) * luck.expected_loss;
    }
    return lost / expected;
  }

  const std::vector<Luck>& lucks_;
  double overall_ = 0;
  std::vector<double> resampled_;
};

/// For each design, the real step of its piece over the mean of the predicted ones. Where it only adds time
/// to another design, the time that they have in common has the other's error.
std::vector<Draws> real_steps(const std::vector<const Piece*>& pieces, const std::vector<Draws>& errors) {
  std::vector<std::size_t> order(pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return pieces[index]->mean_step(); });
  std::vector<Draws> factors(pieces.size(), Draws(draw_count));
  for (auto slow = order.begin(); slow != order.end(); ++slow) {
    const Piece& piece = *pieces[*slow];
    const auto faster = std::find_if(std::reverse_iterator(slow), order.rend(), [&](std::size_t other) {
      return only_adds_time(piece, *pieces[other]);
    });
    const Seconds mean = piece.mean_step();
    const Seconds faster_mean = faster == order.rend() ? Seconds() : pieces[*faster]->mean_step();
    for (int draw = 0; draw < draw_count; ++draw) {
      Seconds step = step_in(piece, draw) * errors[*slow][draw];
      if (faster != order.rend())
        step += faster_mean * factors[*faster][draw] - step_in(*pieces[*faster], draw) * errors[*slow][draw];
      factors[*slow][draw] = step / mean;
    }
  }
  return factors;
}

}  // namespace

bool only_adds_time(const Piece& slow, const Piece& fast) {
  // Traffic that slows down shifts a little time between the other parts.
  constexpr double shifted = 0.1;
  if (!slow.step_parts || !fast.step_parts || !slow.choice.is_like(fast.choice) ||
      std::abs(slow.tokens_per_step / fast.tokens_per_step - 1) > 1e-9)
    return false;
  for (std::size_t draw = 0; draw < std::max(slow.steps.size(), fast.steps.size()); ++draw) {
    if (slow.steps[draw % slow.steps.size()] < fast.steps[draw % fast.steps.size()]) return false;
  }
  for (const Doubt kind : {Doubt::gpu, Doubt::software, Doubt::model}) {
    if (slow.error.place[kind] != fast.error.place[kind]) return false;
  }
  Seconds regained;
  for (const StepPart part : all_of<StepPart>())
    regained += std::max(Seconds(), (*fast.step_parts)[part] - (*slow.step_parts)[part]);
  return regained <= shifted * (slow.steps.front() - fast.steps.front());
}

Chances::Chances(std::span<const UncertainInput> inputs) {
  for (const UncertainInput& input : inputs) inputs_.push_back(normal_draws(mix(0, input.name)));
}

Shift Chances::shift_of(const Design& design, int draw) const {
  Shift total;
  for (std::size_t input = 0; input < design.effects.size(); ++input) {
    const double reach = inputs_[input][draw] / p95_deviations;
    const Shift& end = reach > 0 ? design.effects[input].high : design.effects[input].low;
    for (double Shift::*figure : {&Shift::time, &Shift::price, &Shift::cost, &Shift::power})
      total.*figure *= std::pow(end.*figure, std::abs(reach));
  }
  return total;
}

Prospects Chances::prospects_of(const Design& design) const {
  if (design.pieces.empty()) return {};
  std::vector<StepError> errors;
  std::vector<Losses> losses;
  for (const Piece& piece : design.pieces) {
    errors.push_back(piece.error);
    losses.emplace_back(piece);
  }
  const std::vector<Draws> factors = draw_step_factors(errors);
  std::vector<RunTime> runs(design.pieces.size());
  std::vector<double> times(draw_count);
  for (int draw = 0; draw < draw_count; ++draw) {
    for (int index = 0; index < std::ssize(runs); ++index) {
      const Piece& piece = design.pieces[index];
      // Over many copies luck evens out, but one operator runs them all.
      const double luck = 1 + (losses[index].luck(draw + index) - 1) / std::sqrt(piece.copies);
      const Seconds productive =
          piece.mean.productive * factors[index][draw] * (step_in(piece, draw) / piece.mean_step());
      runs[index] = {productive, productive * ((1 + losses[index].expected(draw)) * luck - 1)};
    }
    times[draw] = design.turnout(runs, shift_of(design, draw)).time.value();
  }
  std::ranges::sort(times);
  const Limits& limits = design.limits;
  const auto in_time =
      std::ranges::upper_bound(times, limits.deadline.value_or(forever).value()) - times.begin();
  Prospects prospects{
      spread_of<Seconds>(times),
      Seconds(times[static_cast<std::size_t>(std::ceil(limits.confidence * draw_count - 1e-9)) - 1]),
      static_cast<double>(in_time) / draw_count};
  prospects.time.mean = design.predicted().time;
  return prospects;
}

std::vector<std::vector<Turnout>> Chances::turnouts_of(std::span<const Design* const> designs) const {
  const std::size_t count = designs.empty() ? 0 : designs.front()->pieces.size();
  std::vector<StepError> errors;
  for (std::size_t piece = 0; piece < count; ++piece) {
    for (const Design* design : designs) errors.push_back(design->pieces[piece].error);
  }
  const std::vector<Draws> drawn = draw_step_factors(errors);
  std::vector<std::vector<Draws>> factors;
  for (auto first = drawn.begin(); first != drawn.end(); first += std::ssize(designs)) {
    std::vector<const Piece*> pieces;
    for (const Design* design : designs) pieces.push_back(&design->pieces[factors.size()]);
    factors.push_back(real_steps(pieces, {first, first + std::ssize(designs)}));
  }

  std::vector<std::vector<Turnout>> turnouts(designs.size());
  std::vector<RunTime> runs(count);
  for (std::size_t index = 0; index < designs.size(); ++index) {
    const Design& design = *designs[index];
    const std::vector<Losses> losses(design.pieces.begin(), design.pieces.end());
    for (int draw = 0; draw < draw_count; ++draw) {
      for (std::size_t piece = 0; piece < count; ++piece) {
        const Seconds productive = design.pieces[piece].mean.productive * factors[piece][index][draw];
        runs[piece] = {productive, productive * losses[piece].with_its_error(draw)};
      }
      turnouts[index].push_back(design.resized_turnout(runs, shift_of(design, draw)));
    }
  }
  return turnouts;
}

}  // namespace trainsim
