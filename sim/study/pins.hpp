#pragma once

#include "models/scenario.hpp"

namespace trainsim {

/// What the user measured, and so does not follow the design.
struct Pins {
  bool step = false, mtbf = false, saves = false;

  static Pins of(const Scenario& scenario);
};

/// A warning for each measured value that stands in the way of a key that is being varied.
void warn_of_pins(Remarks& remarks, const std::vector<std::string>& varied_keys, const Pins& pins);

}  // namespace trainsim
