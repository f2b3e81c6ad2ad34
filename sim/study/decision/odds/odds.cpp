#include "sim/study/decision/odds/odds.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <numbers>
#include <numeric>

#include "models/random.hpp"

namespace trainsim {

Draws normal_draws(std::uint64_t key) {
  static const Draws even = [] {
    Draws values;
    for (int index = 0; index < draw_count; ++index)
      values.push_back(std::numbers::sqrt2 * boost::math::erf_inv((2.0 * index + 1) / draw_count - 1));
    return values;
  }();
  Draws shuffled = even;
  RandomStream(key).shuffle(shuffled);
  return shuffled;
}

std::vector<Draws> draw_step_factors(std::span<const StepError> errors, std::uint64_t seed) {
  // Cholesky's factor of the correlations, with no column for a job that those before it fully explain.
  constexpr double unexplained = 1e-9;
  std::vector<std::vector<double>> weights(errors.size());
  std::vector<std::size_t> pivots;
  std::vector<Draws> sources;
  std::vector<Draws> factors;
  for (std::size_t job = 0; job < errors.size(); ++job) {
    std::vector<double>& own = weights[job];
    for (const std::size_t pivot : pivots) {
      const double explained = std::inner_product(own.begin(), own.end(), weights[pivot].begin(), 0.0);
      own.push_back((errors[job].correlation(errors[pivot]) - explained) / weights[pivot].back());
    }
    if (const double rest = 1 - std::inner_product(own.begin(), own.end(), own.begin(), 0.0);
        rest > unexplained) {
      own.push_back(std::sqrt(rest));
      pivots.push_back(job);
      sources.push_back(normal_draws(mix(mix(seed, "step error"), sources.size())));
    }
    Draws& drawn = factors.emplace_back(draw_count);
    for (std::size_t source = 0; source < own.size(); ++source) {
      for (int draw = 0; draw < draw_count; ++draw) drawn[draw] += own[source] * sources[source][draw];
    }
    for (double& value : drawn) value = errors[job].factor(value);
  }
  return factors;
}

bool Standing::beats(const Standing& other) const {
  constexpr double rounding = 1 + 1e-7;
  if (overshoot * rounding < other.overshoot || other.overshoot * rounding < overshoot)
    return overshoot < other.overshoot;
  return figure * rounding < other.figure;
}

std::vector<double> odds_of_winning(std::size_t designs,
                                    const std::function<std::optional<Standing>(std::size_t, int)>& of) {
  std::vector<double> wins(designs);
  for (int draw = 0; draw < draw_count; ++draw) {
    std::optional<Standing> best;
    std::vector<std::size_t> winners;
    for (std::size_t design = 0; design < designs; ++design) {
      const std::optional<Standing> standing = of(design, draw);
      if (!standing || (best && best->beats(*standing))) continue;
      if (!best || standing->beats(*best)) {
        best = standing;
        winners.clear();
      }
      winners.push_back(design);
    }
    for (const std::size_t design : winners) wins[design] += 1 / static_cast<double>(winners.size());
  }
  for (double& share : wins) share /= draw_count;
  return wins;
}

}  // namespace trainsim
