#pragma once

#include <optional>

#include "models/scenario.hpp"
#include "models/workload/step_bound.hpp"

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

}  // namespace trainsim
