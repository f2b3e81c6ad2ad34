#include "models/reliability/durations.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/normal.hpp>
#include <boost/random/normal_distribution.hpp>

namespace trainsim {
namespace {

struct Quantile {
  double share;
  double hours;
};

// Repairs in the InfiniteHBD trace (arXiv 2502.03885), whose mean is 133 h. The first point is an assumption.
constexpr std::array<Quantile, 8> measured_repairs{{{0, 0.01},
                                                    {0.10, 0.23},
                                                    {0.25, 2.05},
                                                    {0.50, 20.4},
                                                    {0.75, 75.9},
                                                    {0.90, 311},
                                                    {0.99, 1966},
                                                    {1, 3143}}};
// The tail thins out between its two widest-spaced points; this power restores the trace's mean.
constexpr double tail_curvature = 1.42;

}  // namespace

Seconds RepairTime::at(double quantile) const {
  if (mean) return *mean * -std::log1p(-quantile);
  const auto* above = std::ranges::upper_bound(measured_repairs, quantile, {}, &Quantile::share);
  const auto* below = above - 1;
  double along = (quantile - below->share) / (above->share - below->share);
  if (below->share == 0.90) along = std::pow(along, tail_curvature);
  return hour * below->hours * std::pow(above->hours / below->hours, along);
}

Delay Delay::with_p95(Seconds median, Seconds p95) {
  constexpr double normal_p95 = 1.6448536;
  return {median, p95 > median ? std::log(p95 / median) / normal_p95 : 0};
}

Seconds Delay::mean_up_to(Seconds longest) const {
  if (sigma == 0 || longest == forever) return std::min(mean(), longest);
  const double deviations = std::log(longest / median) / sigma;
  const boost::math::normal normal;
  return mean() * cdf(normal, deviations - sigma) + longest * cdf(normal, -deviations);
}

Seconds Delay::draw(RandomStream& random) const {
  return sigma == 0 ? median
                    : median * std::exp(boost::random::normal_distribution<double>(0, sigma)(random));
}

}  // namespace trainsim
