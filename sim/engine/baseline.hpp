#pragma once

#include <string>

namespace trainsim::engine {

/// Has SimGrid, with its own defaults, load a platform file and stop: what the benchmark measures against.
void load_only(const std::string& file);

}  // namespace trainsim::engine
