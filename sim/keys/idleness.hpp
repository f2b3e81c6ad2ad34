#pragma once

#include "sim/keys/key.hpp"

// The cases in which keys of several maps change nothing.

namespace trainsim::idle {

inline constexpr Idleness dense{[](const Deployment& of) { return of.job.work().cuts().experts == 0; },
                                "the model has no experts"};
inline constexpr Idleness experts_whole{[](const Deployment& of) { return of.job.layout.expert == 1; },
                                        "with parallelism.expert at 1, each GPU has every expert", true};

}  // namespace trainsim::idle
