#include "sim/study/decision/judge.hpp"

#include <numeric>

namespace trainsim {

/// Times that a report would call 0.0% apart differ only by the luck of the trials. Prices are exact.
static double tie_of(Goal goal) { return goal == Goal::fastest ? 5e-4 : 1e-7; }

std::vector<int> in_order(std::span<const Design* const> designs, Goal goal) {
  std::vector<std::tuple<bool, std::size_t, double, double, Seconds>> standings;
  for (const Design* design : designs) {
    const Turnout turnout = design->predicted();
    standings.emplace_back(!design->fits, design->broken_limits().size(),
                           std::max(1.0, design->share_of_limits(turnout)), turnout.figure(goal),
                           turnout.time);
  }
  std::vector<int> order(designs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int index) { return standings[index]; });
  return order;
}

Judge::Judge(std::vector<const Design*> designs, const Chances& chances) : designs_(std::move(designs)) {
  for (const std::vector<Turnout>& turnouts : chances.turnouts_of(designs_)) {
    PerEnum<Goal, Draws>& figures = figures_.emplace_back();
    for (const Goal goal : all_of<Goal>()) {
      for (const Turnout& turnout : turnouts) figures[goal].push_back(turnout.figure(goal));
    }
  }
}

Ranking Judge::rank(Goal goal) const {
  Ranking ranking{in_order(designs_, goal), std::vector<double>(designs_.size())};
  std::vector<const Draws*> contenders;
  for (const int index : ranking.order) {
    if (designs_[index]->is_feasible()) contenders.push_back(&figures_[index][goal]);
  }
  if (contenders.empty()) return ranking;
  const std::vector<double> odds = odds_of_being_lowest(contenders, tie_of(goal));
  for (std::size_t place = 0; place < odds.size(); ++place) ranking.odds[ranking.order[place]] = odds[place];
  ranking.has_winner = odds.front() >= winning_odds;
  if (odds.size() == 1) return ranking;
  ranking.rival = ranking.order[std::max_element(odds.begin() + 1, odds.end()) - odds.begin()];
  ranking.against_rival = contest(goal, ranking.order.front(), *ranking.rival);
  return ranking;
}

Contest Judge::contest(Goal goal, int first, int second) const {
  constexpr double tiny = 1e-12;
  const Draws& firsts = figures_[first][goal];
  const Draws& seconds = figures_[second][goal];
  const auto gap_between = [](double lower, double higher) {
    return std::log((higher + tiny) / (lower + tiny));
  };
  Draws gaps(draw_count);
  std::ranges::transform(firsts, seconds, gaps.begin(), gap_between);
  const double predicted =
      gap_between(designs_[first]->predicted().figure(goal), designs_[second]->predicted().figure(goal));
  const Spread<double> spread = spread_of(gaps);
  const auto small =
      std::ranges::count_if(gaps, [](double gap) { return std::abs(gap) <= std::log1p(small_difference); });
  return {odds_of_being_lowest(std::array{&firsts, &seconds}, tie_of(goal)).front(),
          std::expm1(std::max(0.0, predicted >= 0 ? predicted - spread.p05 : spread.p95 - predicted)),
          static_cast<double>(small) >= winning_odds * draw_count};
}

}  // namespace trainsim
