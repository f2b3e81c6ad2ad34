#include "sim/engine/baseline.hpp"

#include <simgrid/s4u/Engine.hpp>

namespace trainsim::engine {

void load_only(const std::string& file) {
  // Never destroyed, so that tearing the platform down is not timed.
  (new simgrid::s4u::Engine("baseline"))->load_platform(file);
}

}  // namespace trainsim::engine
