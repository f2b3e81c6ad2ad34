#pragma once

#include "models/scenario.hpp"

namespace trainsim {

/// How far off the step model was on the published runs most like a job.
struct KnownError {
  double mean = 0;
  double worst_series = 0;
  int similar_runs = 0;
  std::string basis;
  std::vector<std::string> extrapolating;  ///< What no measured run has.
  bool operator==(const KnownError&) const = default;
};

KnownError known_error(const Scenario& scenario);

/// Yes-or-no traits of a job that only measurements of the same trait can vouch for.
std::vector<std::string> traits_of(const Scenario& scenario);

}  // namespace trainsim
