#pragma once

#include "sim/step/step.hpp"
#include "tools/accuracy/runs.hpp"

// Reinforcement learning, diffusion, graphs, and decoding alone.

namespace trainsim {

/// Nearly all of each kind has one source, so what is left out of a fit is a `part`: a model, or a scale.
class WorkloadCases {
 public:
  WorkloadCases();

  void refit() const;
  /// Of the whole steps, what `run` states its error from.
  std::vector<MeasuredSeries> evidence(const Json& without_part = {}) const;
  /// The share of this kind's steps that the range holds, with their part left out of the evidence too.
  double coverage(const std::string& kind) const;

  std::vector<RunCase> cases;
  Predictions fitted;  ///< These two are in the order of `cases`.
  Predictions left_out;

 private:
  /// One figure of a case.
  struct Observed {
    std::size_t index;
    Observation observation;
  };

  void observe(std::size_t index, const StepResult& step);
  Values fit_without(const Json& part) const;

  Parameters parameters_;
  Values built_in_;
  std::vector<Regime> regimes_;
  std::vector<Observed> observed_;  ///< Each case's own figure comes before its stages.
};

/// Joins runs, each given as a series of one, under their series' names.
std::vector<MeasuredSeries> joined(const std::vector<std::pair<std::string, MeasuredSeries>>& runs);

}  // namespace trainsim
