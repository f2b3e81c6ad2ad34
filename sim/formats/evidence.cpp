#include <nlohmann/json.hpp>

#include "sim/formats/embedded.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasuredRun, error, unexplained, regime)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasuredSeries, kind, gpu, software, hardware, stack, traits, most_gpus,
                                   most_parameters, longest_sequence, runs)

std::span<const MeasuredSeries> measured_series() {
  static const std::vector<MeasuredSeries> series =
      nlohmann::json::parse(embedded(preset_files(), "known_error.json"));
  return series;
}

}  // namespace trainsim
