#pragma once

#include "sim/step/step_result.hpp"
#include "sim/study/layout/fitting.hpp"
#include "sim/study/layout/screening.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

struct SearchOutcome {
  Screening screening;
  std::vector<ScreenedLayout> fastest;
  std::vector<StepResult> steps;  ///< Of those, folded.
  int simulated = 0;
  /// Whether the bounds show that nothing left out could come first...
  bool is_proven = false;
  bool is_ranked = false;  ///< ...or take any of the places.

  /// If none fits, the leanest.
  const ScreenedLayout& best() const { return fastest.empty() ? *screening.leanest : fastest.front(); }
};

SearchOutcome search_layouts(const Scenario& scenario, int top, const StudyOptions& options);

/// Simulates only a few of the most promising, for studies that search many times.
ScreenedLayout quick_layout(const Scenario& scenario, const StudyOptions& options);

}  // namespace trainsim
