#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/evidence/known_error.hpp"
#include "models/names.hpp"

namespace trainsim {

// How `compare` and `plan` carry uncertainty into a verdict. Each draw is one way that things may turn out,
// for all the designs at once.

enum class Limit { memory, budget, power, deadline };
template <>
inline constexpr auto names_of<Limit> = spelled("memory", "budget", "power", "deadline");

/// Odds from this many are good to a point.
inline constexpr int draw_count = 4000;

using Draws = std::vector<double>;

/// Standard normal values, evenly spread and in an order that `key` decides.
Draws normal_draws(std::uint64_t key);

/// For each job, its real step over the predicted one.
std::vector<Draws> draw_step_factors(std::span<const StepError> errors, std::uint64_t seed);

/// How a design does in one draw. Meeting the limits comes first.
struct Standing {
  double overshoot = 1;  ///< The most that it takes of any limit, and 1 if it is within them all.
  double figure = 0;     ///< Its price or its time.

  bool beats(const Standing& other) const;
};

/// The share of the draws in which each design is best. Ties are shared, and a design with no standing is
/// out.
std::vector<double> odds_of_winning(
    std::size_t designs, const std::function<std::optional<Standing>(std::size_t design, int draw)>& of);

}  // namespace trainsim
