#pragma once

#include <map>
#include <string>

#include "models/units.hpp"

namespace trainsim {

struct TrainingLog {
  Seconds step_time;  ///< The mean of the steady iterations.
  int steady = 0;
  int ignored = 0;                                            ///< Warm-up, checkpoint spikes and ramp-up.
  std::map<std::string, std::string, std::less<>> arguments;  ///< That Megatron prints at the start.
};

TrainingLog read_megatron_log(std::string_view text, const std::string& file);

}  // namespace trainsim
