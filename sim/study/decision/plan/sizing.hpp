#pragma once

#include <map>

#include "sim/study/decision/plan/design.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// The smallest whole number up to `most` whose `excess` is at most 1, for an excess that falls about as one
/// over the number, and is infinite where it tells nothing. Empty if there is none, or with `may_stall` if
/// growing stops helping.
std::optional<int> smallest_that_does(double guess, int most, const std::function<double(int)>& excess,
                                      bool may_stall = true);

/// A size at which to read an offer before its own is known.
std::optional<int> probed_nodes(const Offer& offer);

/// Finds the size at which one offer serves the plan's goal best.
class Sizing {
 public:
  /// Throws if the offer or the work cannot be read.
  Sizing(const Plan& plan, const PlanDraws& draws, int offer);

  /// From rules of thumb.
  double likely_gpus() const { return first_guess() * unit_ * gpus_per_node_; }
  PlannedDesign best(const StudyOptions& options);
  /// At the largest size that the budget and the power limit allow.
  Seconds sure_time_within_caps(const StudyOptions& options);
  /// What another software stack would do to a design of this offer, with layouts to suit it.
  Shift with_software(const PlannedDesign& design, const std::string& software, const StudyOptions& options);

 private:
  double first_guess() const;
  double guess_within_caps() const;
  PlannedDesign priced(const SizedWork& first) const;
  void add_work(PlannedDesign& design, const std::optional<std::string>& software);
  std::vector<InputEffect> measure_effects(const PlannedDesign& design) const;
  Shift shift_by(const PlannedDesign& design, const UncertainInput& input, double factor) const;
  const PlannedDesign& at(int units);
  std::optional<int> largest_within_caps();
  std::optional<int> smallest_in_time(std::optional<Seconds> deadline, double guess);
  int choose_size();

  const Plan& plan_;
  const PlanDraws& draws_;
  int offer_;
  StudyOptions options_;
  int unit_ = 1;  ///< Nodes: a rack at each site.
  int gpus_per_node_ = 1;
  int most_units_ = 1;
  PlannedDesign probe_;
  Seconds gpu_time_;
  double fewest_gpus_ = 1;
  std::map<int, PlannedDesign> tried_;
  std::map<std::pair<int, std::optional<std::string>>, WorkFigures> small_work_;
  std::vector<InputEffect> effects_;
  int effects_measured_at_ = 0;
};

}  // namespace trainsim
