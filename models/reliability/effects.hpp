#pragma once

#include <span>
#include <string_view>

#include "models/units.hpp"

namespace trainsim {

struct Recovery;

/// What a fault does to the job. With no trait set, it stops the job's progress at once.
struct Effect {
  std::string_view name;
  /// How long it goes unnoticed, unless its cause says otherwise.
  Seconds (*usual_detection)(const Recovery&);
  bool only_slows = false;  ///< The job runs on at a straggler's pace until that is drained.
  bool corrupts = false;    ///< The job runs on, and everything that it saves from then on is spoilt.
  bool is_planned = false;  ///< It gives notice, and counts as a stop and not as a fault.
  bool stalls = false;      ///< The job pauses, and then goes on.
  bool degrades = false;    ///< The job runs on without a part of the fabric.

  /// With no restart.
  bool passes() const { return stalls || degrades; }
};

/// The first is the default.
std::span<const Effect> effects();

}  // namespace trainsim
