#pragma once

#include <cmath>

#include "models/deployment.hpp"
#include "models/evidence/measurements.hpp"
#include "models/evidence/site_doubt.hpp"

namespace trainsim {

/// What the step model can be wrong about. Two jobs share an error as far as they are alike in that thing and
/// in those before it.
enum class Doubt { gpu, software, model, layout };
template <>
inline constexpr auto names_of<Doubt> = spelled("gpu", "software", "model", "layout");

/// The logarithm of a real step over the predicted one. It is normal on each side of 0.
struct StepError {
  double slower = 0;  ///< The standard deviation on that side.
  double faster = 0;
  PerEnum<Doubt, double> share;  ///< Of the variance.
  PerEnum<Doubt, Coordinates> place;

  /// A real step over the predicted one, at this many standard deviations.
  double factor(double deviations) const { return std::exp(deviations * (deviations > 0 ? slower : faster)); }
  /// The odds that it is no more than this.
  double odds_within(double most) const;
  double correlation(const StepError& other) const;
  bool operator==(const StepError&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(slower, faster, share, place.values);
  }
};

/// A normal value is below this nineteen times in twenty.
inline constexpr double p95_deviations = 1.6448536269514722;

/// How far off the step model was on the measured runs most like a job.
struct KnownError {
  double mean = 0;
  double worst_series = 0;
  int similar_runs = 0;
  Seconds shortest;  ///< Nine real runs in ten should lie between these.
  Seconds longest;
  std::string basis;
  std::vector<std::string> extrapolating;  ///< What no measured run has.
  SiteDoubt site;                          ///< Its part of the error.
  StepError error;

  void state_range_of(Seconds step) {
    shortest = step * error.factor(-p95_deviations);
    longest = step * error.factor(p95_deviations);
  }
  bool operator==(const KnownError&) const = default;
};

/// What limits a simulated step, in shares of it.
struct Regime {
  Seconds step;
  double launching = 0;
  double traffic = 0;
  double congested = 0;  ///< The part of the traffic that overloaded switch links add.
  bool leaves_leaf = false;
  double folded = 0;  ///< The part of that which was simulated with several GPUs to an actor.
};

KnownError known_error(const Deployment& deployment, const Regime& regime,
                       std::span<const MeasuredSeries> evidence);

/// A series with one run, whose error is yet to be filled in.
MeasuredSeries describe_run(const Deployment& deployment, const Regime& regime);

}  // namespace trainsim
