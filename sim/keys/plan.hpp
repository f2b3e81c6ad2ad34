#pragma once

#include "models/plan.hpp"
#include "sim/keys/key.hpp"

namespace trainsim {

// Every key of a plan file, by the map that it is in.

Keys plan_keys(Plan& plan, int& format);
Keys work_keys(Work& work);

/// KEY=VALUE for all that a search chose.
std::vector<std::string> assignments_of(const LayoutChoice& choice);

/// A value as it was written, with each of its numbers multiplied. Empty if it has none.
std::optional<std::string> scaled_text(const std::string& text, double factor);

}  // namespace trainsim
