#pragma once

#include <span>
#include <vector>

#include "models/evidence/known_error.hpp"

namespace trainsim {

// Each draw is one way that things may turn out, for all the designs at once.

/// Odds from this many are good to a point.
inline constexpr int draw_count = 4000;

using Draws = std::vector<double>;

/// Standard normal values, evenly spread and in an order that `key` decides.
Draws normal_draws(std::uint64_t key);

/// For each job, its real step over the predicted one.
std::vector<Draws> draw_step_factors(std::span<const StepError> errors);

/// The share of the draws in which each has the lowest figure. Ties are shared.
/// Those within the share `tie` of the lowest count as equal to it.
std::vector<double> odds_of_being_lowest(std::span<const Draws* const> figures, double tie);

}  // namespace trainsim
