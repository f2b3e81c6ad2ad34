#pragma once

#include "models/training/framework.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {

struct SearchResult : Remarks {
  std::string name;
  double screened = 0;
  int simulated = 0;
  bool is_proven = false;
  bool is_ranked = false;  ///< Both as in SearchOutcome.
  std::vector<RunOutcome> fastest;
};

/// `trainsim search`.
SearchResult search_study(LoadedScenario loaded, std::optional<Framework> framework, int top,
                          const StudyOptions& options);

}  // namespace trainsim
