#pragma once

#include "sim/step/step_result.hpp"
#include "sim/study/decision/judge.hpp"
#include "sim/study/decision/plan/builder.hpp"
#include "sim/study/platform/platform.hpp"

namespace trainsim {

struct RankedDesign : PlannedDesign {
  Offer of{};
  double win_probability = 0;
  std::vector<std::string> scenarios{};  ///< The files that -o wrote.
};

/// The choice under one change, with each design that the plan sized grown or shrunk to suit.
struct Sensitivity {
  enum class Kind { uncertain, step_error, price, software };
  Kind kind;
  std::string key;  ///< As the plan would have it.
  WhatIf change;
  std::optional<int> winner{};  ///< Among the results. Empty if nothing then meets the limits.
  Turnout turnout{};            ///< The winner's.

  /// False where several designs of the winner's quote are too alike for the estimate to tell apart.
  bool is_sure_of_variant = true;
  /// Another quote wins, or nothing does, or a design of the same quote by more than a small difference.
  bool is_telling = false;

  bool flips() const { return winner != 0; }
};

struct PlanResult : Remarks, Inputs {
  Goal goal = Goal::cheapest;
  Limits limits;
  std::vector<Work> work;
  std::vector<std::pair<std::string, Hold>> holds;
  std::vector<UncertainInput> uncertain;
  std::vector<RankedDesign> designs;  ///< The best first, and then those that come nearest to the limits.
  int pending = 0;                    ///< Designs that other shards have yet to finish.
  std::vector<Contest> contests;      ///< Of the first design against each that meets the limits.
  std::optional<Warning> obstacle;    ///< What hides the difference between the designs, so that none wins.
  std::vector<Sensitivity> sensitivity;
  /// If nothing is feasible: a design, and the deadline that it could meet within the other limits.
  std::optional<std::pair<int, Seconds>> later_deadline;
  std::optional<PlatformResult> platform;  ///< The first design's...
  std::optional<StepResult> step;  ///< ...and that of its longest work, if that takes the whole cluster.

  bool has_best() const {
    return pending == 0 && !obstacle && !designs.empty() && designs.front().is_feasible();
  }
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

  /// The first of its candidate.
  int first_offer(int offer) const;
  DesignBuilder builder(int offer) const { return {plan, offer, first_offer(offer)}; }
};

/// Refuses a plan with a mistake, or one that would take too long in this many shards.
CheckedPlan check_plan(const Plan& plan, int shards = 1);

/// `trainsim plan`.
PlanResult plan_study(const CheckedPlan& checked, const StudyOptions& options, const DesignStore& store = {});

/// What would change the choice, and what would not. Those that would come first.
std::vector<Sensitivity> test_choice(const PlanResult& result, const CheckedPlan& checked,
                                     const Chances& chances, const StudyOptions& options);

}  // namespace trainsim
