#pragma once

#include "models/deployment.hpp"
#include "models/training/memory.hpp"

namespace trainsim {

inline MemoryUse fullest_gpu(const Deployment& deployment) {
  return fullest_gpu(deployment.job, deployment.blocks());
}
inline bool fits(const Deployment& deployment) {
  return fullest_gpu(deployment).fits(deployment.platform->gpu);
}

/// For a job that does not fit in memory: `problem`, and a change that would.
Warning what_would_fit(const Deployment& deployment, const std::string& problem);

}  // namespace trainsim
