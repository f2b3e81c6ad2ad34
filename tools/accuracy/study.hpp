#pragma once

#include "tools/accuracy/operations.hpp"
#include "tools/accuracy/workloads.hpp"

namespace trainsim {

/// How often the stated range holds a real step, and the median of how far it reaches each way.
struct Coverage {
  double holds = 0;
  double reach = 0;
};

/// All that the page and the ceilings are made from.
struct AccuracyStudy {
  // These come first because they start many workers, which is slow once the process is large.
  WorkloadCases workloads;
  std::vector<RealGoodput> goodputs = real_goodputs();
  std::vector<RealSave> saves = real_saves();
  std::vector<RunCase> runs = read_runs();
  StepCases steps{runs};
  Predictions source_out = steps.with_sources_left_out();

  Predictions collectives = collective_times();
  Predictions packets = congested_slowdowns();
  Verdicts verdicts = judge_sweeps(runs);
  std::vector<MeasuredSeries> described = describe_each();  ///< Each case as a series of one run.

  std::vector<MeasuredSeries> describe_each() const;

  /// What `run` states its error from, without one publisher's runs.
  std::vector<MeasuredSeries> evidence(const Json& without = {}) const;
  /// With each source left out of both the fit and the evidence.
  Coverage coverage(const std::string& group) const;
};

std::string accuracy_page(const AccuracyStudy& study);
std::string accuracy_plot(const Predictions& held_out);

}  // namespace trainsim
