#pragma once

#include "sim/study/decision/chances.hpp"
#include "sim/study/decision/plan/builder.hpp"

namespace trainsim {

/// The smallest whole number up to `most` whose `excess` is at most 1, for an excess that falls about as one
/// over the number, and is infinite where it tells nothing. A large one is found only to within 1%. Empty if
/// there is none, or with `may_stall` if growing stops helping.
std::optional<int> smallest_that_does(double guess, int most, const std::function<double(int)>& excess,
                                      bool may_stall = true);

/// Finds the size at which one offer serves the plan's goal best.
class Sizing {
 public:
  /// Throws if the offer or the work cannot be read.
  Sizing(DesignBuilder& builder, const Chances& chances, WhatIf change = {});

  /// From rules of thumb.
  double likely_gpus() const { return first_guess() * unit_ * gpus_per_node_; }
  /// Starts near this many nodes.
  void start_at(double nodes) { start_ = nodes / unit_; }
  /// Starts from a design whose options differ only in the fabric or the prices.
  void follow(const PlannedDesign& leader);
  /// Takes these in place of measuring what the uncertain inputs do.
  void assume(std::vector<InputEffect> effects) { assumed_ = std::move(effects); }

  PlannedDesign best(const StudyOptions& options);
  /// At the largest size that the budget and the power limit allow.
  Seconds sure_time_within_caps(const StudyOptions& options);

 private:
  double first_guess() const;
  double guess_within_caps() const;
  void measure_effects(int units);
  const PlannedDesign& at(int units);
  std::optional<int> largest_within_caps();
  std::optional<int> smallest_in_time(std::optional<Seconds> deadline, double guess);
  int cheapest_from(int units);
  int choose_size();

  DesignBuilder& builder_;
  const Plan& plan_;
  const Chances& chances_;
  WhatIf change_;
  StudyOptions options_;
  int unit_ = 1;  ///< Nodes: a rack at each site.
  int gpus_per_node_ = 1;
  int most_units_ = 1;
  PlannedDesign probe_;
  Seconds gpu_time_;
  double fewest_gpus_ = 1;
  std::optional<double> start_;  ///< Units.
  std::map<int, PlannedDesign> tried_;
  std::optional<std::vector<InputEffect>> assumed_;
  std::vector<InputEffect> leaders_;
  std::vector<InputEffect> effects_;
  int effects_measured_at_ = 0;
};

}  // namespace trainsim
