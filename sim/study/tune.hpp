#pragma once

#include "sim/study/grid.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// An empty list stands for the scenario's own value.
struct TuneChoices {
  std::vector<std::optional<Seconds>> restarts;  ///< An empty one is `auto`.
  std::vector<Spares> spares;
};

/// `trainsim tune`.
Json tune_study(const Tree& scenario, const Grid& grid, const TuneChoices& choices,
                const StudyOptions& options);

}  // namespace trainsim
