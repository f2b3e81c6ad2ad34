#pragma once

#include "sim/study/study.hpp"

namespace trainsim {

/// Adds `equal_work` to each result, and returns the verdict on them.
Json judge(Json& results);

}  // namespace trainsim
