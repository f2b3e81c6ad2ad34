#include <numeric>

#include "sim/study/decision/compare/compare.hpp"

namespace trainsim {
namespace {

/// A design is in time if that is more likely than not.
constexpr double even_odds = 0.5;
/// How far off each default is supposed to be, when ranking their influence.
constexpr double default_doubt = 0.25;

/// With phases, what the whole run does in the time of one step of the main phase.
double work_per_step(const Design& design, bool in_tokens) {
  if (const Seconds trained = design.run.breakdown[RunPart::productive];
      design.phases.size() > 1 && trained > Seconds())
    return (in_tokens ? *design.run.tokens : design.run.steps) * (design.step.time / trained);
  return in_tokens ? *design.step.tokens_per_s * design.step.time.value() : 1;
}

void price_work(Design& design, double steps) {
  const Seconds step = design.mean_step();
  double variance = 0;
  for (const Seconds draw : design.draws)
    variance += std::pow(draw / step - 1, 2) / std::max(std::ssize(design.draws) - 1.0, 1.0);
  const LongRun& run = design.run;
  const double goodput = std::max(run.goodput.mean, 1e-9);
  const double error_of_mean = run.goodput.standard_error / goodput;
  design.time = steps * step / goodput;
  design.price = design.cost.total() * design.time / run.wall_time.mean;
  design.spread = std::sqrt(variance + std::pow(error_of_mean, 2));
  design.step_scale = steps * step / design.draws.front();
}

std::vector<Limit> limits_broken_by(const Design& design) {
  std::vector<Limit> broken;
  if (design.memory.fits == false) broken.push_back(Limit::memory);
  if (design.power_limit && design.power.peak_facility > *design.power_limit) broken.push_back(Limit::power);
  if (design.run.deadline && design.run.deadline_probability < even_odds) broken.push_back(Limit::deadline);
  return broken;
}

/// How much longer than the mean a trial takes for the same work, to first order.
double delay_of(const Design& design, std::size_t trial) {
  const Luck& luck = design.lucks[trial];
  return luck.wall_time / design.run.wall_time.mean -
         luck.productive / std::max(design.run.breakdown[RunPart::productive], microsecond);
}

double step_of(const Design& design, std::size_t draw) {
  return design.draws[draw % design.draws.size()] / design.mean_step();
}

/// The standard error of the ratio of two times. Trials meet the same faults.
double noise_of_faults(const Design& first, const Design& second) {
  std::vector<double> delays(std::min(first.lucks.size(), second.lucks.size()));
  for (std::size_t trial = 0; trial < delays.size(); ++trial)
    delays[trial] = delay_of(first, trial) - delay_of(second, trial);
  return spread_of(delays).standard_error;
}

/// The standard deviation of the ratio of two steps. Draws have the same placement, and a real cluster gets
/// one of them, not their mean.
double noise_of_draws(const Design& first, const Design& second) {
  std::vector<double> steps(std::max(first.draws.size(), second.draws.size()));
  for (std::size_t draw = 0; draw < steps.size(); ++draw)
    steps[draw] = step_of(first, draw) - step_of(second, draw);
  return spread_of(steps).standard_error * std::sqrt(steps.size());
}

/// How much longer the step of `slow` is, in the draw that is kindest to it.
Seconds least_gap(const Design& slow, const Design& fast) {
  Seconds least = forever;
  for (std::size_t draw = 0; draw < std::max(slow.draws.size(), fast.draws.size()); ++draw)
    least = std::min(least, slow.draws[draw % slow.draws.size()] - fast.draws[draw % fast.draws.size()]);
  return least;
}

/// Whether one job runs on both, and on `slow` every draw is slower and no part of the step is faster. Luck
/// and the model's error can then make the gap larger or smaller, but cannot reverse it.
bool only_adds_time(const Design& slow, const Design& fast) {
  // Traffic that slows down shifts a little time between the other parts.
  constexpr double shifted = 0.1;
  if (!slow.accuracy || !fast.accuracy || !slow.choice.is_like(fast.choice) ||
      least_gap(slow, fast) <= Seconds())
    return false;
  if (std::abs(work_per_step(slow, true) / work_per_step(fast, true) - 1) > 1e-9) return false;
  for (const Doubt kind : {Doubt::gpu, Doubt::software, Doubt::model}) {
    if (slow.accuracy->error.place[kind] != fast.accuracy->error.place[kind]) return false;
  }
  Seconds regained;
  for (const StepPart part : all_of<StepPart>())
    regained += std::max(Seconds(), (*fast.step.breakdown)[part] - (*slow.step.breakdown)[part]);
  return regained <= shifted * (slow.step.time - fast.step.time);
}

Margin margin_between(const Design& ahead, const Design& behind) {
  const double model = p95_deviations * ahead.step_error().gap_above(behind.step_error());
  const double draws = 2 * noise_of_draws(ahead, behind);
  const double faults = 2 * noise_of_faults(ahead, behind);
  double of_step = std::hypot(model, draws);
  if (only_adds_time(behind, ahead)) {
    const Seconds sure_gap = least_gap(behind, ahead) * behind.step_error().factor(-p95_deviations);
    of_step = std::min(of_step, std::log(behind.mean_step() / (ahead.mean_step() + sure_gap)));
  }
  return {std::expm1(std::hypot(of_step, faults)),
          model > std::hypot(draws, faults) ? Margin::Source::model : Margin::Source::draws};
}

template <class Figure>
bool differ_in(Figure Design::*figure, const Design& first, const Design& second) {
  const auto& [ahead, behind] =
      first.*figure < second.*figure ? std::tie(first, second) : std::tie(second, first);
  return Standing{1, (ahead.*figure).value() * (1 + margin_between(ahead, behind).size)}.beats(
      {1, (behind.*figure).value()});
}

/// Where a design only adds time to another, the time that they have in common has the other's error.
std::vector<Draws> step_factors_of(const std::vector<Design>& designs) {
  std::vector<StepError> errors;
  errors.reserve(designs.size());
  for (const Design& design : designs) errors.push_back(design.step_error());
  const std::vector<Draws> own = draw_step_factors(errors, designs.front().seed);
  std::vector<Draws> factors = own;
  for (std::size_t slow = 0; slow < designs.size(); ++slow) {
    std::size_t fast = slow;
    for (std::size_t other = 0; other < designs.size(); ++other) {
      if (only_adds_time(designs[slow], designs[other]) &&
          designs[other].mean_step() < designs[fast].mean_step())
        fast = other;
    }
    const double gap = 1 - designs[fast].mean_step() / designs[slow].mean_step();
    for (int draw = 0; draw < draw_count; ++draw)
      factors[slow][draw] = std::lerp(own[fast][draw], own[slow][draw], gap);
  }
  return factors;
}

/// The time that one trial loses for each second of work, over the same for all of them.
double loss_against_mean(const Design& design, const Luck& luck) {
  constexpr double negligible = 1e-9;
  const double mean = 1 / std::max(design.run.goodput.mean, negligible) - 1;
  return mean > negligible ? (luck.wall_time / std::max(luck.productive, microsecond) - 1) / mean : 1;
}

void add_odds(std::vector<Design>& designs) {
  const std::vector<Draws> factors = step_factors_of(designs);
  const auto odds_by = [&](auto Design::*figure, double (*productive_share)(const Design&)) {
    return odds_of_winning(designs.size(), [&](std::size_t index, int draw) -> std::optional<Standing> {
      const Design& design = designs[index];
      if (!design.can_win()) return std::nullopt;
      const Luck& luck = design.lucks[draw % design.lucks.size()];
      const double step = factors[index][draw] * step_of(design, mix(0, draw));
      const double faults = std::lerp(loss_against_mean(design, luck), 1.0, productive_share(design));
      return Standing{std::max(1.0, luck.wall_time * step / design.run.deadline.value_or(forever)),
                      (design.*figure).value() * step * faults};
    });
  };
  const std::vector<double> cheapest =
      odds_by(&Design::price, [](const Design& each) { return each.cost.productive_share; });
  const std::vector<double> fastest =
      odds_by(&Design::time, [](const Design& each) { return each.run.goodput.mean; });
  for (std::size_t index = 0; index < designs.size(); ++index)
    std::tie(designs[index].cheapest_odds, designs[index].fastest_odds) =
        std::pair(cheapest[index], fastest[index]);
}

/// NVLink counts only if the groups behind the part cross nothing else.
void find_busiest_tier(Duel& duel, const NetworkUse& slow, const NetworkUse& fast, StepPart part) {
  const auto is_crossed = [&](Tier tier) {
    return std::ranges::any_of(all_of<Role>(), [&](Role role) {
      return part_of(role) == part && role != Role::embedding && slow.crosses(role, tier);
    });
  };
  const auto growth = [&](Tier tier) { return slow.tiers[tier].cost - fast.tiers[tier].cost; };
  const auto tiers = all_of<Tier>();
  if (const Tier grown = std::ranges::max(tiers, {}, growth);
      grown > Tier::nic && growth(grown) > Seconds()) {
    duel.busiest_tier = grown;
    duel.is_held_back = slow.tiers[grown].demand > 1.05;
    return;
  }
  const bool is_nvlink_alone = std::ranges::count_if(all_of<Tier>(), is_crossed) == 1;
  std::pair most{false, 0.0};
  for (const Tier tier : all_of<Tier>()) {
    const TierLoad& load = slow.tiers[tier];
    // A tier that holds traffic back explains more than one that merely runs at its own speed.
    const bool holds_back =
        load.demand > 1.05 * std::max(1.0, fast.tells_of(tier) ? fast.tiers[tier].demand : 0);
    const bool counts = is_crossed(tier) && (tier != Tier::nvlink || is_nvlink_alone);
    const std::pair weight{holds_back, holds_back ? load.demand : counts ? load.mean_load : 0};
    if (!slow.tells_of(tier) || weight <= most) continue;
    most = weight;
    duel.busiest_tier = tier;
    duel.is_held_back = holds_back;
  }
}

void find_reason(Duel& duel, const Design& slow, const Design& fast) {
  duel.has_same_step = !slow.run.tokens || !fast.run.tokens ||
                       std::abs(work_per_step(slow, true) / work_per_step(fast, true) - 1) < 1e-9;
  const bool has_parts = slow.network && fast.network;
  Seconds largest =
      has_parts ? Seconds() : slow.step.time * slow.step_scale - fast.step.time * fast.step_scale;
  const auto consider = [&](auto part, Seconds extra) {
    if (extra > largest) std::tie(largest, duel.reason) = std::pair(extra, part);
  };
  for (const StepPart part : all_of<StepPart>()) {
    if (has_parts)
      consider(part, (*slow.step.breakdown)[part] * slow.step_scale -
                         (*fast.step.breakdown)[part] * fast.step_scale);
  }
  for (const RunPart part : all_of<RunPart>()) {
    if (part != RunPart::productive)
      consider(part, slow.time * (slow.run.share_of(part) - fast.run.share_of(part)));
  }
  const StepPart* part = std::get_if<StepPart>(&duel.reason);
  if (part != nullptr && *part >= StepPart::tensor && *part <= StepPart::bubble && duel.has_same_step &&
      slow.choice.is_like(fast.choice))
    find_busiest_tier(duel, *slow.network, *fast.network, *part);
}

Duel duel_between(int index, const Design& other, const Design& fastest) {
  Duel duel{index, margin_between(fastest, other), !differ_in(&Design::time, other, fastest),
            !differ_in(&Design::price, other, fastest)};
  find_reason(duel, other, fastest);
  duel.is_one_sided = only_adds_time(other, fastest);
  const Design& dearer = other.price < fastest.price ? fastest : other;
  const Dollars even =
      dearer.cost.unit_price *
      (1 - (1 - std::min(other.price, fastest.price) / dearer.price) / dearer.cost.unit_share);
  if (other.can_win() && !duel.cost_is_close && even > Dollars()) duel.break_even = even;
  return duel;
}

/// A default that both designs share moves both costs, so only the gap between its parts counts.
std::vector<Influence> influential_defaults(const Design& first, const Design& second) {
  std::map<std::string, Influence> by_key;
  for (const Design* design : {&first, &second}) {
    for (const CostDriver& driver : design->drivers) {
      auto& [values, moved] = by_key[driver.setting.key];
      const Dollars part = default_doubt * (driver.part * design->price / design->cost.total());
      const bool is_shared = !values.empty() && values.front().agrees_with(driver.setting);
      moved = is_shared ? std::max(moved - part, part - moved) : std::max(moved, part);
      if (!is_shared) values.push_back(driver.setting);
    }
  }
  std::vector<Influence> ranked;
  for (const auto& [key, influence] : by_key) {
    if (influence.moved >= Dollars(1)) ranked.push_back(influence);
  }
  std::ranges::stable_sort(ranked, std::greater(), &Influence::moved);
  ranked.resize(std::min<std::size_t>(ranked.size(), 3));
  return ranked;
}

}  // namespace

Seconds Design::mean_step() const {
  return std::accumulate(draws.begin(), draws.end(), Seconds()) / std::ssize(draws);
}

Verdict judge(std::vector<Design>& designs) {
  Verdict verdict;
  verdict.is_in_tokens =
      std::ranges::all_of(designs, [](const Design& each) { return each.run.tokens.has_value(); });
  for (const Design& design : designs)
    verdict.work = std::max(verdict.work, verdict.is_in_tokens ? *design.run.tokens : design.run.steps);
  for (Design& design : designs) {
    price_work(design, std::max(verdict.work, 1.0) / work_per_step(design, verdict.is_in_tokens));
    design.broken_limits = limits_broken_by(design);
  }
  add_odds(designs);

  const auto ranked_by = [&](auto Design::*figure) {
    std::vector<int> order(designs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](int index) { return std::pair(!designs[index].can_win(), designs[index].*figure); });
    return order;
  };
  const auto has_winner = [&](const std::vector<int>& order, auto figure) {
    return designs[order[0]].can_win() &&
           (!designs[order[1]].can_win() || differ_in(figure, designs[order[1]], designs[order[0]]));
  };
  verdict.by_time = ranked_by(&Design::time);
  verdict.by_cost = ranked_by(&Design::price);
  verdict.has_fastest = has_winner(verdict.by_time, &Design::time);
  verdict.has_cheapest = has_winner(verdict.by_cost, &Design::price);
  for (int index = 0; index < std::ssize(designs); ++index) {
    if (index != verdict.by_time[0])
      verdict.duels.push_back(duel_between(index, designs[index], designs[verdict.by_time[0]]));
  }
  verdict.influential_defaults =
      influential_defaults(designs[verdict.by_cost[0]], designs[verdict.by_cost[1]]);
  return verdict;
}

}  // namespace trainsim
