#pragma once

#include "models/workload/stage.hpp"
#include "sim/study/layout_screening.hpp"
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

/// "TP8 PP16 VP8 DP128, zero1"
std::string describe_layout(const Job& job);
std::vector<MemoryUse> memory_by_stage(const Scenario& scenario, const Job& job);
/// Tensors on the fullest GPU.
Bytes peak_memory(const Scenario& scenario, const Job& job);
/// For a job that does not fit in memory: a change that would.
std::string suggest_what_fits(const Scenario& scenario);

}  // namespace trainsim
