#pragma once

#include "sim/study/decision/plan/design.hpp"
#include "sim/study/platform/platform.hpp"
#include "sim/study/run/outcome.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

struct RankedDesign : PlannedDesign {
  std::string name{}, candidate{};
  std::vector<Limit> broken{};
  double win_probability = 0;
  std::vector<std::string> scenarios{};  ///< The files that -o wrote.

  bool is_feasible() const { return broken.empty(); }
};

/// The choice under one change, with each design that the plan sized grown or shrunk to suit.
struct Sensitivity {
  enum class Kind { uncertain, step_error, price, software };
  Kind kind;
  std::string key;
  double factor = 1;            ///< On the input.
  std::string value{};          ///< Or what replaces it.
  std::optional<int> winner{};  ///< Among the results. Empty if nothing then meets the limits.
  Dollars price{};              ///< The winner's.
  Seconds time{};

  bool flips() const { return winner != 0; }
};

struct PlanResult : Remarks, Inputs {
  Goal goal = Goal::cheapest;
  PlanLimits limits;
  std::vector<Work> work;
  std::vector<UncertainInput> uncertain;
  std::vector<RankedDesign> designs;  ///< The best first, and then those that come nearest to the limits.
  int pending = 0;                    ///< Designs that other shards have yet to finish.
  std::vector<Sensitivity> sensitivity;
  /// If nothing is feasible: a design, and the deadline that it could meet within the other limits.
  std::optional<std::pair<int, Seconds>> later_deadline;
  std::optional<PlatformResult> platform;  ///< The first design's.

  bool has_best() const { return pending == 0 && !designs.empty() && designs.front().is_feasible(); }
};

/// Lets a plan be resumed, and shared between machines.
struct DesignStore {
  std::function<std::optional<PlannedDesign>(int offer)> find{};
  std::function<void(const PlannedDesign&)> keep{};
  Shard shard{};
};

struct CheckedPlan : Remarks {
  const Plan& plan;
  std::vector<int> offers{};  ///< Those that can be read.
};

/// Refuses a plan with a mistake, or one that would take too long in this many shards.
CheckedPlan check_plan(const Plan& plan, int shards = 1);

/// `trainsim plan`.
PlanResult plan_study(const CheckedPlan& checked, const StudyOptions& options, const DesignStore& store = {});

/// Puts the designs in order, and gives each its odds of being the best.
void rank_designs(PlanResult& result, const PlanDraws& draws);

/// What would change the choice, and what would not. Those that would come first.
std::vector<Sensitivity> test_choice(const PlanResult& result, const Plan& plan, const PlanDraws& draws,
                                     const StudyOptions& options);

}  // namespace trainsim
