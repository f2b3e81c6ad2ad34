#pragma once

#include <optional>

#include "models/random.hpp"
#include "models/units.hpp"

namespace trainsim {

/// Lognormal, or fixed if it has no spread.
struct Delay {
  Seconds median;
  double sigma = 0;

  static Delay with_p95(Seconds median, Seconds p95);
  Seconds mean() const { return median * std::exp(sigma * sigma / 2); }
  Seconds draw(RandomStream& random) const;
  /// The mean if every draw is cut off at `longest`.
  Seconds mean_up_to(Seconds longest) const;
  bool operator==(const Delay&) const = default;
};

/// An amount of training, as a time or as steps.
struct Interval {
  Seconds time;
  double steps = 0;

  Seconds at(Seconds step) const { return time + step * steps; }
  bool operator==(const Interval&) const = default;
};

/// Long-tailed as in a real fleet if there is no mean; exponential otherwise. A mean of 0 takes no node away.
struct RepairTime {
  std::optional<Seconds> mean;

  bool takes_nodes() const { return !mean || *mean > Seconds(); }
  Seconds expected() const { return mean.value_or(133 * hour); }
  /// `quantile` is in [0, 1).
  Seconds at(double quantile) const;
};

}  // namespace trainsim
