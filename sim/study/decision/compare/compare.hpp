#pragma once

#include "sim/keys/grid.hpp"
#include "sim/study/decision/compare/verdict.hpp"

namespace trainsim {

struct CompareResult : Remarks {
  std::vector<Design> designs;
  Verdict verdict;
};

/// `trainsim compare`: each of `scenarios` at every point of the grid, the point changing fastest.
CompareResult compare_study(int scenarios, const Grid& grid, const DesignLoader& load,
                            const StudyOptions& options);

/// Warns if a measured value stands in the way of a key that is being varied.
void warn_of_pins(Remarks& remarks, const std::vector<std::string>& varied_keys, const Pins& pins);

}  // namespace trainsim
