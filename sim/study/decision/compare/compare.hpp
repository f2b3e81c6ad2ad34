#pragma once

#include <variant>

#include "sim/keys/grid.hpp"
#include "sim/study/decision/odds/odds.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {

/// What the user measured, and so does not follow the design.
struct Pins {
  bool step = false, mtbf = false, saves = false;

  static Pins of(const Scenario& scenario);
};

struct Design : RunOutcome {
  std::vector<Seconds> draws{};  ///< Of the step, over placement and hashing.
  Pins pins{};
  // For the most work that any design does.
  Seconds time{};
  Dollars price{};
  double spread = 0;      ///< Relative: the draws, and the mean's own error.
  double step_scale = 0;  ///< How many of its first draw's steps that work is worth.

  std::vector<Limit> broken_limits{};
  double cheapest_odds = 0;  ///< Of being that, among the designs that turn out to meet the limits.
  double fastest_odds = 0;

  bool can_win() const { return broken_limits.empty(); }
  Seconds mean_step() const;
};

/// The relative difference past which nineteen real pairs in twenty would come out in the same order.
struct Margin {
  enum class Source { draws, model };
  double size;
  Source source;
};

/// One design against the fastest.
struct Duel {
  int design;
  Margin margin;
  bool time_is_close = false, cost_is_close = false;
  /// What takes the most extra time in it. Without simulated steps, that may be the step as a whole.
  std::variant<std::monostate, StepPart, RunPart> reason{};
  bool has_same_step =
      true;  ///< Steps that do different amounts of work can be compared only by their shares.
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

struct Verdict {
  std::vector<int> by_time, by_cost;  ///< Those that cannot win come last.
  bool has_fastest = false, has_cheapest = false, is_in_tokens = false;
  double work = 0;
  std::vector<Duel> duels;
  std::vector<Influence> influential_defaults;
};

/// Also fills in each design's time, price, broken limits and odds.
Verdict judge(std::vector<Design>& designs);

struct CompareResult : Remarks {
  std::vector<Design> designs;
  Verdict verdict;
};

/// `trainsim compare`: each of `scenarios` at every point of the grid, the point changing fastest.
CompareResult compare_study(int scenarios, const Grid& grid, const DesignLoader& load,
                            const StudyOptions& options);

/// Warns if a measured value stands in the way of a key that is being varied.
void warn_of_pins(Remarks& remarks, const std::vector<std::string>& varied_keys, const Pins& pins);

}  // namespace trainsim
