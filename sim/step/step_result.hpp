#pragma once

#include <vector>

#include "models/training/step_bound.hpp"
#include "models/workload/generation/cycle.hpp"
#include "sim/step/network.hpp"

namespace trainsim {

enum class StepPart {
  compute,
  recompute,
  tensor,
  context,
  expert,
  pipeline,
  data,
  bubble,
  optimizer,
  host,
  offload,
  input,
  generation,
  sync
};
template <>
inline constexpr auto names_of<StepPart> = spelled("compute", "recompute", "tensor", "context", "expert",
                                                   "pipeline", "data", "bubble", "optimizer", "host",
                                                   "offload", "input", "generation", "sync");

using StepBreakdown = PerEnum<StepPart, Seconds>;

/// Where a wait for such a group's traffic is counted.
inline StepPart part_of(Role role) {
  switch (role) {
    case Role::tensor: return StepPart::tensor;
    case Role::context: return StepPart::context;
    case Role::expert:
    case Role::expert_tensor: return StepPart::expert;
    case Role::pipeline: return StepPart::pipeline;
    case Role::samples: return StepPart::input;
    case Role::weights: return StepPart::sync;
    default: return StepPart::data;
  }
}

inline constexpr int power_slices = 200;

struct PassSpan {
  int stage;
  Slot slot;
  Seconds start;
  Seconds end;
  double computing;  ///< The shares of it in which kernels run...
  double starved;    ///< ...and in which the GPU waits for its host. The rest waits for traffic.
};

struct TrafficSpan {
  int stage;
  Role role;
  int stream;
  Seconds start;
  Seconds end;
};

struct CycleSpan {
  RlStage stage;
  int cycle;
  Seconds start;
  Seconds end;
  bool operator==(const CycleSpan&) const = default;
};

/// The mean cycle of reinforcement learning.
struct CycleResult {
  RlStages stages{};
  Seconds trainer_waits{};  ///< These two are 0 where the GPUs are shared.
  Seconds engines_wait{};
  TrainerTimes trainer{};
  EngineMemory engine_memory{};
  int most_running = 0;  ///< In one engine.
  bool ran_out_of_room = false;

  bool operator==(const CycleResult&) const = default;
};

struct StepResult {
  Seconds time;
  StepBreakdown breakdown;   ///< Exposed time, averaged over the ranks. It sums to `time`.
  Seconds optimizer_starts;  ///< On SimGrid's clock, when the last actor ended.
  NetworkUse network;
  std::vector<double> power_load;  ///< The GPUs' mean load, in equal slices of the step.
  std::vector<PassSpan> passes;    ///< These two only on request.
  std::vector<TrafficSpan> traffic;
  std::vector<LinkLoad> links;  ///< Only on given GPUs.
  std::vector<LoneCall> calls;  ///< Only if it is folded.
  std::optional<CycleResult> cycle;
  std::vector<CycleSpan> cycle_spans;
  Seconds data_wait;  ///< A part of the breakdown's input.
  bool is_folded = false, is_sampled = false;
  bool mixes_on_nics = false;  ///< Scattered NVLink domains share them, so that each NIC has other rivals.
  Seconds quick_time;  ///< With those shortcuts. Other steps that take them are to be compared with this.

  /// All that the actors play, and not what follows them.
  Seconds played() const {
    return breakdown.sum() - breakdown[StepPart::optimizer] - breakdown[StepPart::input];
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(time, breakdown, optimizer_starts, network, power_load, passes, traffic, links, calls, cycle,
            cycle_spans, data_wait, is_folded, is_sampled, mixes_on_nics, quick_time);
  }
};

}  // namespace trainsim
