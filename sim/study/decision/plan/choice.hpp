#pragma once

#include "sim/study/decision/plan/plan.hpp"

namespace trainsim {

/// Puts the designs in order, and gives each its odds of being the best.
void rank_designs(PlanResult& result, const PlanDraws& draws);

/// What would change the choice, and what would not. Those that would come first.
std::vector<Sensitivity> test_choice(const PlanResult& result, const Plan& plan, const PlanDraws& draws,
                                     const StudyOptions& options);

}  // namespace trainsim
