#pragma once

#include "sim/study/grid.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// `trainsim compare`: every scenario at every point of the grid.
Json compare_study(const std::vector<Tree>& scenarios, const Grid& grid, const StudyOptions& options);

/// Warns if a measured value stands in the way of a key that is being varied.
void warn_of_pins(Json& result, const std::vector<std::string>& varied_keys, bool pins_step, bool pins_mtbf);

}  // namespace trainsim
