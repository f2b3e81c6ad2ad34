#pragma once

#include "sim/study/prepared_run.hpp"

namespace trainsim {

/// Adds `accuracy`: how far off the step model was on the published runs most like this one, each predicted
/// with its series left out of the fit. Warns where the scenario lies outside all of them.
void add_known_error(Json& result, const PreparedRun& run);

/// Yes-or-no traits of a job that only measurements of the same trait can vouch for.
std::vector<std::string> traits_of(const Scenario& scenario);

/// Whether the step is of the kind that folding can overstate by several percent.
bool folding_is_doubtful(const Scenario& scenario, const StepResult& step);

}  // namespace trainsim
