#pragma once

#include <optional>

#include "models/workload/step_bound.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

struct Candidate {
  Layout layout;
  int micro_batch = 1;
  Recompute recompute = Recompute::none;
  StepBound bound{};
  Seconds simulated = forever;

  Scenario applied_to(Scenario scenario) const;
};

struct Screening {
  std::vector<Candidate> fitting;  ///< The most promising, by their bound.
  std::optional<Candidate> leanest;
  double screened = 0;
};

/// Bounds every layout that the scenario leaves open, without simulating any.
Screening screen_layouts(const Scenario& scenario, std::size_t keep);

struct SearchOutcome {
  Screening screening;
  std::vector<Candidate> fastest;
  int simulated = 0;
  /// Whether the bounds rule out everything that was not simulated.
  bool is_proven = false;
};

SearchOutcome search_layouts(const Scenario& scenario, int top, const StudyOptions& options);

/// "TP8 PP16 x8 DP128 zero1"
std::string describe_layout(const Job& job);
/// For a job that does not fit in memory: a change that would.
std::string suggest_what_fits(const Scenario& scenario);

}  // namespace trainsim
