#pragma once

#include "sim/study/sweep_folder.hpp"

namespace trainsim {

/// Points I, I + N, I + 2N and so on, from 1.
struct Shard {
  int index = 1;
  int count = 1;
};

/// `trainsim sweep`.
Json sweep_study(const Tree& scenario, const Grid& grid, const SweepFolder& folder, Shard shard,
                 const StudyOptions& options);

}  // namespace trainsim
