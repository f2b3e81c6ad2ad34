#include "models/training/step_bound.hpp"

#include <algorithm>

#include "models/hardware/kernels.hpp"

namespace trainsim {
namespace {

/// Times collectives as if every group were packed as tightly as its spacing allows.
struct IdealNetwork {
  const Job& job;
  const Interconnect& interconnect;
  int gpus_per_domain;

  Seconds time(Role role, const Collective& collective) const {
    const Spacing spacing = spacing_of(job.layout, role);
    const int ranks = collective.op == Op::send ? 2 : spacing.size;
    const int per_domain = std::min(ranks, ceil_div(gpus_per_domain, spacing.stride));
    const GroupShape shape{ranks, ceil_div(ranks, per_domain), per_domain, std::min(per_domain, most_rails)};
    const Tuning tuning = *tune_collective(collective, shape, interconnect);
    return tuning.startup + tuning.transfer / job.training.software.collective_efficiency;
  }

  /// Calls on different communicators can run side by side.
  Seconds longest(const std::vector<WeightSync::Call>& calls) const {
    Seconds longest;
    for (const auto& call : calls) longest = std::max(longest, time(call.role, call.collective));
    return longest;
  }
};

struct BlockTimes {
  Seconds forward;
  Seconds backward;
};

BlockTimes time_block(const BlockCost& block, const IdealNetwork& network, double pace) {
  const auto time_pass = [&](const PassCost& pass) {
    Seconds time = (pass.compute + pass.recompute) * pace;
    for (const Exchange& exchange : pass.exchanges) {
      const Seconds duration = network.time(exchange.role, exchange.collective) * exchange.count;
      time += duration - exchange.hidden(duration) * (1 - network.job.training.software.overlap_slowdown);
    }
    return time;
  };
  return {time_pass(block.passes[Pass::forward]), time_pass(block.passes[Pass::backward])};
}

/// A stage's data-parallel traffic, as if each round of it were one call.
Seconds sync_time(const Stage& stage, const IdealNetwork& network) {
  const Sharding sharding = network.job.layout.sharding;
  const double passes = network.job.micro_batches() * stage.share_of_micro_batches;
  const double gathers = sharding == Sharding::zero3 ? 2 * passes : 1;
  const double scatters = sharding == Sharding::zero3 ? passes : 1;
  const WeightSync sync = weight_sync(network.job, stage.held, stage.trained);
  return std::max(network.longest(sync.gather) * gathers + network.longest(sync.scatter) * scatters,
                  network.longest(sync.across_replicas));
}

/// Nothing can hide the first block's gather, nor the reduction of its gradients, which come last.
Seconds exposed_ends(const BlockCost& first, const IdealNetwork& network) {
  const WeightSync sync = weight_sync(network.job, first.held, first.trained);
  return network.longest(sync.gather) + network.longest(sync.scatter) + network.longest(sync.across_replicas);
}

}  // namespace

StepBound bound_step(const Job& job, const BlockCosts& costs,
                     const std::vector<std::vector<BlockKind>>& chunks, const Interconnect& interconnect,
                     int gpus_per_domain) {
  const Layout& layout = job.layout;
  const IdealNetwork network{job, interconnect, gpus_per_domain};
  const double pace = slowest_gpu_factor(*interconnect.gpu, layout.gpus());
  PerEnum<BlockKind, BlockTimes> times;
  for (const BlockKind kind : all_of<BlockKind>()) {
    if (costs[kind].held.total() > 0) times[kind] = time_block(costs[kind], network, pace);
  }
  const bool crosses_domains = layout.stride(Axis::pipeline) >= gpus_per_domain;
  const Seconds hop = layout.pipeline > 1 && crosses_domains
                          ? network.time(Role::pipeline, {Op::send, boundary_activations(job)})
                          : Seconds();
  // Schedules that put weight gradients off, or fill from both ends, are bounded by their work alone.
  const bool fills_and_drains = layout.schedule->fills_and_drains;
  StepBound bound;
  Seconds optimizer;
  Seconds traffic;
  const Seconds ends = fills_and_drains ? exposed_ends(costs[chunks.front().front()], network) : Seconds();
  Seconds fill_and_drain = ends;
  const std::vector<Stage> stages = describe_stages(job, costs, chunks);
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const Stage& stage = stages[index];
    Seconds work;
    for (const BlockKind kind : all_of<BlockKind>())
      work += (times[kind].forward + times[kind].backward) * stage.blocks[kind];
    work *= job.micro_batches() * stage.share_of_micro_batches;
    if (index == 0 || stage.blocks.values != stages[index - 1].blocks.values)
      traffic = sync_time(stage, network);
    const Software& software = job.training.software;
    const Seconds beside_traffic =
        work + (software.data_overlap ? std::min(traffic, work) * software.overlap_slowdown : traffic);
    bound.time = std::max({bound.time, fill_and_drain + work, traffic, beside_traffic});
    if (fills_and_drains) {
      for (const BlockKind kind : chunks[index]) fill_and_drain += times[kind].forward + times[kind].backward;
      fill_and_drain += 2 * hop;
    }
    optimizer = std::max(optimizer, optimizer_time(job, *interconnect.gpu, stage));
    bound.peak_memory = std::max(bound.peak_memory, memory_use(job, costs, stage).total());
  }
  if (fills_and_drains) {
    // With few micro-batches, the first one's trip through every chunk and back is the longer chain.
    Seconds trip = 2 * hop * static_cast<double>(chunks.size() - 1);
    for (const Stage& stage : stages) {
      for (const BlockKind kind : all_of<BlockKind>())
        trip += (times[kind].forward + times[kind].backward) * stage.blocks[kind];
    }
    bound.time = std::max(bound.time, ends + trip);
  }
  bound.time += optimizer;
  return bound;
}

}  // namespace trainsim
