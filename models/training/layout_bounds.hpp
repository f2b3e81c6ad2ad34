#pragma once

#include <map>

#include "models/training/step_bound.hpp"

namespace trainsim {

/// Ever tighter bounds on the step, for the layouts of one job. It remembers what many of them share.
class LayoutBounds {
 public:
  LayoutBounds(const Interconnect& interconnect, int gpus_per_domain)
      : interconnect_(interconnect), domain_(gpus_per_domain) {}

  const Blocks& blocks(const Job& job);

  struct StageWork {
    Seconds mean;
    Seconds most;
  };
  /// Whatever the sharding and the interleaving.
  StageWork least_work(const Job& job);
  Seconds with_any_interleaving(const Job& job, const StageWork& work) {
    return least_step_time(job, blocks(job), interconnect_, domain_, work.mean, work.most);
  }
  StepBound of(const Job& job) { return bound_step(job, blocks(job), interconnect_, domain_); }
  /// Until the gradients are ready. It is 0 for a step that is too long for a rehearsal to be quick.
  Seconds rehearsed(const Job& job, std::span<const LoneCall> known = {});

 private:
  /// All that a job's blocks depend on.
  struct BlockShape {
    int tensor, context, expert, micro_batch, recompute;
    int gathered_over;  ///< The replicas, under zero3.
    auto operator<=>(const BlockShape&) const = default;
  };
  /// And all that their least times do.
  struct TimedShape {
    BlockShape blocks;
    int gpus, tensor_stride, context_stride;
    bool is_paired;
    auto operator<=>(const TimedShape&) const = default;
  };
  /// Of one micro-batch.
  struct LeastTimes {
    Seconds whole_model;
    Seconds lightest_layer = forever;
  };

  BlockShape shape_of(const Job& job);

  Interconnect interconnect_;
  int domain_;
  std::vector<Recompute> recomputes_;
  std::map<BlockShape, Blocks> blocks_;
  std::map<TimedShape, LeastTimes> least_times_;
};

}  // namespace trainsim
