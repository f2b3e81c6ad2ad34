#pragma once

#include <cereal/types/array.hpp>

#include "models/plan.hpp"
#include "sim/study/run/outcome.hpp"
#include "sim/study/study.hpp"

// What `compare`, `plan` and `size` judge: a cluster with the work that it is to do.

namespace trainsim {

enum class Limit { memory, budget, power, deadline };
template <>
inline constexpr auto names_of<Limit> = spelled("memory", "budget", "power", "deadline");

struct RunTime {
  Seconds productive, lost;

  Seconds whole() const { return productive + lost; }
};

struct PieceFigures {
  RunTime mean;  ///< Of one copy.
  int copies = 1;
  double share = 1;  ///< How many of its runs, each on the whole cluster, all its copies amount to.
  double waves = 1;  ///< How many of its runs must follow each other.
  Dollars energy_at_work, energy_when_stopped;  ///< Of the cluster, for an hour.
  LayoutChoice choice;
  double tokens_per_step = 0;
  std::optional<StepBreakdown> step_parts;
};

/// One piece of work on one design.
struct Piece : PieceFigures {
  std::vector<Luck> lucks{};
  std::vector<Seconds> steps{};  ///< Over placement and hashing. The first is the one that `run` draws.
  StepError error{};

  /// Of a run, and the steps that `draw_steps` gives for it.
  static Piece of(const RunOutcome& run, std::vector<Seconds> steps);
  Seconds mean_step() const;
  void slow_down(double factor);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(static_cast<PieceFigures&>(*this), lucks, steps, error);
  }
};

/// What a change multiplies a design's figures by.
struct Shift {
  double time = 1;
  double price = 1;  ///< To buy it.
  double cost = 1;   ///< Of an hour.
  double power = 1;
};

/// Of an uncertain input, at each end of its range.
struct InputEffect {
  Shift low, high;
};

/// How a design does, if its runs take certain times.
struct Turnout {
  Seconds working;  ///< From its delivery.
  Seconds time;     ///< From the order.
  CostByPart cost;
  Dollars price;  ///< What a budget limits: the purchase, or all the rent.
  Watts peak;

  double figure(Goal goal) const { return goal == Goal::cheapest ? cost.sum().value() : time.value(); }
};

/// Of a design's time, over the faults, the operators, the step's error and the uncertain inputs.
struct Prospects {
  Spread<Seconds> time;         ///< Its mean is the prediction, which has no error of the step in it.
  Seconds sure_time = forever;  ///< Which it keeps to with the confidence that its limits ask for.
  double deadline_probability = 0;
};

struct DesignFigures {
  Limits limits;
  bool fits = true;
  int gpus = 0;
  int held_throughout = 0;  ///< GPUs that its pieces were not simulated on.
  Seconds lead_time;
  bool is_rented = false;
  bool is_paid_to_the_deadline = false;  ///< And not only while it works.
  std::optional<Goal> sized_for;         ///< If a plan chose its size.
  Dollars capex;
  Watts peak;
  CostByPart hourly;           ///< With the energy of idle GPUs.
  Dollars energy_of_held_gpu;  ///< For an hour, above that.
  Prospects prospects;
};

struct Design : DesignFigures {
  std::vector<Piece> pieces{};  ///< Empty if some of the work cannot run.
  std::vector<Hold> holds{};
  std::vector<InputEffect> effects{};  ///< Of each uncertain input.

  std::vector<RunTime> mean_runs() const;
  Turnout turnout(std::span<const RunTime> runs, const Shift& shift = {}) const;
  Turnout predicted() const { return turnout(mean_runs()); }
  /// A design that a plan sized would have been bought larger or smaller, had this been known. Near one size,
  /// speed, cost and power all go with the size.
  Turnout resized_turnout(std::span<const RunTime> runs, const Shift& shift) const;
  /// What each piece takes of the predicted working time. They add up to it.
  std::vector<Seconds> cluster_times() const;

  /// The most that it takes of the budget and of the power limit.
  double share_of_caps(const Turnout& turnout) const;
  /// The same, with the deadline too.
  double share_of_limits(const Turnout& turnout) const;
  std::vector<Limit> broken_limits() const;
  bool is_feasible() const { return broken_limits().empty(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(static_cast<DesignFigures&>(*this), pieces, holds, effects);
  }
};

}  // namespace trainsim
