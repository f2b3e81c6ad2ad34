#pragma once

#include <variant>

#include "sim/keys/grid.hpp"
#include "sim/study/decision/judge.hpp"
#include "sim/study/pins.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {

/// A run as it was written, and its design for the work that all are judged on.
struct ComparedRun : RunOutcome {
  Pins pins{};
  bool has_recorded_durations = false;
  Design design{};
  Seconds time{};  ///< These are all for that work.
  Dollars price{};
  double spread = 0;        ///< Relative: the draws, and the mean's own error.
  Dollars at_unit_price{};  ///< The part of the price that goes with that of a node or a GPU-hour.
  std::vector<CostDriver> price_drivers{};

  const Piece& piece() const { return design.pieces.front(); }
};

/// One design against the fastest.
struct Duel {
  int design;
  PerEnum<Goal, Contest> contests{};  ///< The fastest is the first in each.
  /// What takes the most extra time in it. Without simulated steps, that may be the step as a whole.
  std::variant<std::monostate, StepPart, RunPart> reason{};
  /// Steps that do different amounts of work can be compared only by their shares.
  bool has_same_step = true;
  std::optional<Tier> busiest_tier{};
  bool is_held_back = false;  ///< By that tier.
  /// The price of a node or a GPU-hour at which the dearer of the two would cost what the other does.
  std::optional<Dollars> break_even{};
  bool is_one_sided = false;  ///< It runs the same job, and is slower in every draw.
};

/// How far the gap in cost moves if a default is 25% off.
struct Influence {
  std::vector<Setting> values;
  Dollars moved;
};

struct CompareResult : Remarks {
  std::vector<ComparedRun> designs;
  bool is_in_tokens = false;
  double work = 0;
  PerEnum<Goal, Ranking> rankings;
  std::optional<Warning> obstacle;  ///< What hides the difference between the designs, so that none wins.
  std::vector<Duel> duels;
  std::vector<Influence> influential_defaults;

  const ComparedRun& leader(Goal goal) const { return designs[rankings[goal].order.front()]; }
  bool has_winner(Goal goal) const { return !obstacle && rankings[goal].has_winner; }
};

/// `trainsim compare`: each of `scenarios` at every point of the grid, the point changing fastest. A design
/// must meet its deadline with odds of `confidence`.
CompareResult compare_study(int scenarios, const Grid& grid, const DesignLoader& load,
                            const StudyOptions& options, double confidence = usual_confidence);

/// Says why each design is slower than the fastest, and what its cost rests on.
void explain(CompareResult& result, const Judge& judge);

/// Warns of what makes the comparison unfair, and sets its obstacle.
void check_fairness(CompareResult& result, const Grid& grid, const DesignLoader& load,
                    const StudyOptions& options);

}  // namespace trainsim
