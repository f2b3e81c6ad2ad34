#pragma once

#include "models/scenario.hpp"

namespace trainsim {

/// How far off the step model was on the measured runs most like a job.
struct KnownError {
  double mean = 0;
  double worst_series = 0;
  int similar_runs = 0;
  Seconds shortest;  ///< Nine real runs in ten should lie between these.
  Seconds longest;
  std::string basis;
  std::vector<std::string> extrapolating;  ///< What no measured run has.
  bool operator==(const KnownError&) const = default;
};

/// What limits a simulated step, in shares of it.
struct Regime {
  Seconds step;
  double launching = 0;
  double traffic = 0;
  double congested = 0;  ///< The part of the traffic that overloaded switch links add.
};

KnownError known_error(const Scenario& scenario, const Regime& regime,
                       std::span<const MeasuredSeries> evidence);

/// A series with one run, whose error is yet to be filled in.
MeasuredSeries describe_run(const Scenario& scenario, const Regime& regime);

}  // namespace trainsim
