#pragma once

#include <vector>

#include "sim/step/network.hpp"

namespace trainsim {

enum class StepPart { compute, recompute, tensor, context, expert, pipeline, data, bubble, optimizer };
template <>
inline constexpr auto names_of<StepPart> = spelled("compute", "recompute", "tensor", "context", "expert",
                                                   "pipeline", "data", "bubble", "optimizer");

using StepBreakdown = PerEnum<StepPart, Seconds>;

struct PassSpan {
  int stage;
  Slot slot;
  Seconds start;
  Seconds end;
  double computing;  ///< The share of it that is not spent waiting for traffic.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stage, slot.pass, slot.chunk, slot.micro_batch, start, end, computing);
  }
};

struct TrafficSpan {
  int stage;
  Role role;
  int stream;
  Seconds start;
  Seconds end;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stage, role, stream, start, end);
  }
};

struct StepResult {
  Seconds time;
  StepBreakdown breakdown;  ///< Exposed time, averaged over the ranks. It sums to `time`.
  NetworkUse network;
  std::vector<double> power_load;  ///< The GPUs' mean load, in equal slices of the step.
  std::vector<PassSpan> passes;    ///< These two only on request.
  std::vector<TrafficSpan> traffic;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(time, breakdown, network, power_load, passes, traffic);
  }
};

}  // namespace trainsim
