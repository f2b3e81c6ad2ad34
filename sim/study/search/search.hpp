#pragma once

#include "models/training/framework.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {

/// The step with one more of the software's switches on.
struct SwitchGain {
  Change change;
  Seconds step;
};

/// Those that shorten this step and still fit, the best first.
std::vector<SwitchGain> try_switches(const Deployment& deployment, Seconds step, int jobs);

struct SearchResult : Remarks {
  std::string name;
  double screened = 0;
  int simulated = 0;
  bool is_proven = false;
  bool is_ranked = false;  ///< Both as in SearchOutcome.
  std::optional<Framework> framework;
  std::vector<RunOutcome> fastest;
  std::optional<RunOutcome> written{};
  std::vector<SwitchGain> switches{};
};

/// `trainsim search`.
SearchResult search_study(LoadedScenario loaded, std::optional<Framework> framework, int top,
                          const StudyOptions& options);

}  // namespace trainsim
