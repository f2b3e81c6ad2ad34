#pragma once

#include "sim/study/decision/chances.hpp"

namespace trainsim {

/// A design wins if it is the best in this share of the draws.
inline constexpr double winning_odds = 0.95;
/// Two figures are about the same if they are this close in as many. An assumption.
inline constexpr double small_difference = 0.02;

/// One design against another, on cost or on time.
struct Contest {
  double odds = 0.5;  ///< That the first is the better.
  /// The relative difference past which nineteen draws in twenty would come out in the predicted order.
  double margin = 0;
  bool is_small = false;  ///< The difference, in nineteen draws in twenty.

  bool is_called() const { return std::max(odds, 1 - odds) >= winning_odds; }
};

struct Ranking {
  std::vector<int> order;    ///< The best first, and then those that come nearest to the limits.
  std::vector<double> odds;  ///< Of each design, that it is the best of those that meet the limits.
  bool has_winner = false;
  std::optional<int> rival{};  ///< The first design's likeliest.
  Contest against_rival{};
};

/// The best first, and then those that come nearest to the limits.
std::vector<int> in_order(std::span<const Design* const> designs, Goal goal);

/// Puts designs through the same draws. They must all have the same pieces of work, and their prospects.
class Judge {
 public:
  Judge(std::vector<const Design*> designs, const Chances& chances);

  Ranking rank(Goal goal) const;
  Contest contest(Goal goal, int first, int second) const;

 private:
  std::vector<const Design*> designs_;
  std::vector<PerEnum<Goal, Draws>> figures_;
};

}  // namespace trainsim
