#pragma once

#include "models/training/stage.hpp"
#include "sim/study/layout/screening.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

struct SearchOutcome {
  Screening screening;
  std::vector<Candidate> fastest;
  int simulated = 0;
  /// Whether the bounds rule out everything that was not simulated.
  bool is_proven = false;
};

SearchOutcome search_layouts(const Scenario& scenario, int top, const StudyOptions& options);

/// Tensors on the fullest GPU.
Bytes peak_memory(const Scenario& scenario, const Job& job);
/// For a job that does not fit in memory: a change that would.
std::string suggest_what_fits(const Scenario& scenario);

}  // namespace trainsim
