#include "sim/study/decision/odds.hpp"

#include <Eigen/Core>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>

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

std::vector<Draws> draw_step_factors(std::span<const StepError> errors) {
  // Cholesky's factor of the correlations, with no column for a job that those before it fully explain.
  constexpr double unexplained = 1e-9;
  Eigen::MatrixXd lower = Eigen::MatrixXd::Zero(std::ssize(errors), std::ssize(errors));
  Eigen::MatrixXd sources(draw_count, errors.size());
  std::vector<const StepError*> pivots;
  std::vector<Draws> factors;
  for (const StepError& error : errors) {
    const Eigen::Index known = std::ssize(pivots);
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(known + 1);
    for (Eigen::Index pivot = 0; pivot < known; ++pivot) weights[pivot] = error.correlation(*pivots[pivot]);
    lower.topLeftCorner(known, known).triangularView<Eigen::Lower>().solveInPlace(weights.head(known));
    if (const double rest = 1 - weights.squaredNorm(); rest > unexplained) {
      weights[known] = std::sqrt(rest);
      lower.row(known).head(known + 1) = weights;
      sources.col(known) =
          Eigen::VectorXd::Map(normal_draws(mix(mix(0, "step error"), known)).data(), draw_count);
      pivots.push_back(&error);
    }
    const Eigen::VectorXd drawn =
        sources.leftCols(std::ssize(pivots)).lazyProduct(weights.head(std::ssize(pivots)));
    std::transform(drawn.begin(), drawn.end(), std::back_inserter(factors.emplace_back()),
                   [&](double value) { return error.factor(value); });
  }
  return factors;
}

std::vector<double> odds_of_being_lowest(std::span<const Draws* const> figures, double tie) {
  std::vector<double> wins(figures.size());
  for (int draw = 0; draw < draw_count; ++draw) {
    double lowest = std::numeric_limits<double>::infinity();
    for (const Draws* each : figures) lowest = std::min(lowest, (*each)[draw]);
    const auto is_lowest = [&](const Draws* each) { return (*each)[draw] <= lowest * (1 + tie); };
    const auto tied = static_cast<double>(std::ranges::count_if(figures, is_lowest));
    for (std::size_t index = 0; index < figures.size(); ++index)
      wins[index] += is_lowest(figures[index]) ? 1 / tied : 0;
  }
  for (double& share : wins) share /= draw_count;
  return wins;
}

}  // namespace trainsim
