#pragma once

#include "sim/study/study.hpp"

namespace trainsim {

/// `trainsim search`.
Json search_study(const LoadedScenario& loaded, int top, const StudyOptions& options);

/// KEY=VALUE for everything that the search chose in one of its results.
std::vector<std::string> layout_assignments(const Json& result);

}  // namespace trainsim
