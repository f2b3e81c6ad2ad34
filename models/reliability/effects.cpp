#include "models/reliability/effects.hpp"

#include <array>

#include "models/reliability/recovery.hpp"

namespace trainsim {

std::span<const Effect> effects() {
  // How long until someone notices a straggler is an assumption.
  static constexpr std::array table{
      Effect{.name = "crash", .usual_detection = [](const Recovery& given) { return given.detect; }},
      Effect{.name = "hang",
             .usual_detection = [](const Recovery& given) { return given.collective_timeout; }},
      Effect{
          .name = "slow", .usual_detection = [](const Recovery&) { return 30 * minute; }, .only_slows = true},
      Effect{.name = "corrupt",
             .usual_detection = [](const Recovery& given) { return given.detect_corruption; },
             .corrupts = true},
      Effect{.name = "planned",
             .usual_detection = [](const Recovery&) { return Seconds(); },
             .is_planned = true},
      Effect{.name = "stall", .usual_detection = [](const Recovery&) { return Seconds(); }, .stalls = true},
      Effect{.name = "degrade",
             .usual_detection = [](const Recovery& given) { return given.detect; },
             .degrades = true},
  };
  return table;
}

}  // namespace trainsim
