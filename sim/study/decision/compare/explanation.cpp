#include "sim/study/decision/compare/compare.hpp"

namespace trainsim {
namespace {

/// How far off each default is supposed to be, when ranking their influence.
constexpr double default_doubt = 0.25;

/// How many of its steps the work is worth.
double steps_for_the_work(const ComparedRun& design) {
  return design.piece().mean.productive / design.step.time;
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

void find_reason(Duel& duel, const ComparedRun& slow, const ComparedRun& fast) {
  duel.has_same_step = !slow.run.tokens || !fast.run.tokens ||
                       std::abs(slow.piece().tokens_per_step / fast.piece().tokens_per_step - 1) < 1e-9;
  const bool has_parts = slow.network && fast.network;
  Seconds largest =
      has_parts ? Seconds()
                : slow.step.time * steps_for_the_work(slow) - fast.step.time * steps_for_the_work(fast);
  const auto consider = [&](auto part, Seconds extra) {
    if (extra > largest) std::tie(largest, duel.reason) = std::pair(extra, part);
  };
  for (const StepPart part : all_of<StepPart>()) {
    if (has_parts)
      consider(part, (*slow.step.breakdown)[part] * steps_for_the_work(slow) -
                         (*fast.step.breakdown)[part] * steps_for_the_work(fast));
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

void explain_duel(Duel& duel, const ComparedRun& other, const ComparedRun& fastest) {
  find_reason(duel, other, fastest);
  duel.is_one_sided = other.step.time > fastest.step.time && only_adds_time(other.piece(), fastest.piece());
  const ComparedRun& dearer = other.price < fastest.price ? fastest : other;
  const Dollars even = dearer.cost.unit_price *
                       (1 - (dearer.price - std::min(other.price, fastest.price)) / dearer.at_unit_price);
  if (other.design.is_feasible() && duel.contests[Goal::cheapest].is_called() && even > Dollars())
    duel.break_even = even;
}

/// A default that both designs share moves both costs, so only the gap between its parts counts.
std::vector<Influence> influential_defaults(const ComparedRun& first, const ComparedRun& second) {
  std::map<std::string, Influence> by_key;
  for (const ComparedRun* design : {&first, &second}) {
    for (const CostDriver& driver : design->price_drivers) {
      auto& [values, moved] = by_key[driver.setting.key];
      const Dollars part = default_doubt * driver.part;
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

void explain(CompareResult& result, const Judge& judge) {
  const int fastest = result.rankings[Goal::fastest].order.front();
  for (int index = 0; index < std::ssize(result.designs); ++index) {
    if (index == fastest) continue;
    Duel& duel = result.duels.emplace_back(Duel{index});
    for (const Goal goal : all_of<Goal>()) duel.contests[goal] = judge.contest(goal, fastest, index);
    explain_duel(duel, result.designs[index], result.designs[fastest]);
  }
  const std::vector<int>& by_cost = result.rankings[Goal::cheapest].order;
  if (!result.obstacle)
    result.influential_defaults =
        influential_defaults(result.designs[by_cost[0]], result.designs[by_cost[1]]);
}

}  // namespace trainsim
