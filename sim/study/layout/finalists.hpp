#pragma once

#include "sim/study/layout/fitting.hpp"
#include "sim/study/layout/screening.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

struct SearchOutcome {
  Screening screening;
  std::vector<Candidate> fastest;
  int simulated = 0;
  /// Whether the bounds rule out everything that was not simulated.
  bool is_proven = false;

  /// If none fits, the leanest.
  const Candidate& best() const { return fastest.empty() ? *screening.leanest : fastest.front(); }
};

SearchOutcome search_layouts(const Scenario& scenario, int top, const StudyOptions& options);

/// Simulates only a few of the most promising, for studies that search many times.
Candidate quick_layout(const Scenario& scenario, const StudyOptions& options);

}  // namespace trainsim
