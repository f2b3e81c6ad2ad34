#include "models/workload/generation/lengths.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/tools/roots.hpp>
#include <numeric>

#include "models/random.hpp"
#include "models/units.hpp"

namespace trainsim {
namespace {

/// Three samples of reasoning models had from 72% to 78% of their variance between prompts.
constexpr double between_prompts = 0.75;

/// The mean of a power of the lengths, if their logarithm has this mean before the cut.
double moment(const ResponseLengths& lengths, double centre, int power) {
  const boost::math::normal normal;
  const double cut = (std::log(lengths.longest) - centre) / lengths.spread;
  const double tilt = power * lengths.spread;
  return std::exp(power * centre + tilt * tilt / 2) * cdf(normal, cut - tilt) +
         std::pow(lengths.longest, power) * cdf(normal, -cut);
}

bool are_equal(const ResponseLengths& lengths) {
  return lengths.spread == 0 || lengths.mean > lengths.longest - 0.5;
}

double centre_of(const ResponseLengths& lengths) {
  const auto excess = [&](double centre) { return moment(lengths, centre, 1) - lengths.mean; };
  const auto [low, high] =
      boost::math::tools::bisect(excess, std::log(lengths.mean) - lengths.spread * lengths.spread - 1,
                                 std::log(lengths.longest) + 8 * lengths.spread,
                                 [](double from, double to) { return to - from < 1e-7; });
  return std::midpoint(low, high);
}

/// One from each of `count` equal slices of the normal distribution, in a random order.
std::vector<double> sliced_normals(int count, RandomStream& random) {
  std::vector<double> values(count);
  for (int slice = 0; slice < count; ++slice)
    values[slice] =
        quantile(boost::math::normal(), std::clamp((slice + random.uniform()) / count, 1e-9, 1 - 1e-9));
  random.shuffle(values);
  return values;
}

}  // namespace

double ResponseLengths::variance() const {
  return are_equal(*this) ? 0 : std::max(0.0, moment(*this, centre_of(*this), 2) - mean * mean);
}

std::vector<int> ResponseLengths::draw(int responses, int samples, std::uint64_t seed) const {
  std::vector<int> lengths(responses, static_cast<int>(std::lround(mean)));
  if (are_equal(*this)) return lengths;
  RandomStream random(seed);
  const double centre = centre_of(*this);
  const std::vector<double> of_prompt = sliced_normals(ceil_div(responses, samples), random);
  const std::vector<double> own = sliced_normals(responses, random);
  for (int index = 0; index < responses; ++index) {
    const double deviations =
        std::sqrt(between_prompts) * of_prompt[index / samples] + std::sqrt(1 - between_prompts) * own[index];
    lengths[index] =
        static_cast<int>(std::clamp<double>(std::round(std::exp(centre + spread * deviations)), 1, longest));
  }
  return lengths;
}

}  // namespace trainsim
