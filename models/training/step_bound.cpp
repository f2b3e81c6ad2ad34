#include "models/training/step_bound.hpp"

#include "models/hardware/kernels.hpp"
#include "models/training/ideal_network.hpp"
#include "models/training/optimizer.hpp"

namespace trainsim {
namespace {

/// A micro-batch's way through a chunk and back.
struct Round {
  Seconds gpu;
  Seconds host;
};

/// Of each kind of block, forward and back.
std::vector<std::pair<Span, Span>> spans_of(const Blocks& blocks, const IdealNetwork& network, double pace) {
  const bool is_paired = network.job.pairs_passes();
  std::vector<Seconds> durations;
  for (const Transfer& transfer : blocks.transfers) durations.push_back(network.time(transfer));
  std::vector<std::pair<Span, Span>> spans;
  for (const Block& block : blocks.kinds)
    spans.emplace_back(span_of(block.stream(Pass::forward, is_paired), durations, pace),
                       span_of(block.stream(Pass::backward, is_paired), durations, pace));
  return spans;
}

std::vector<Round> time_chunks(const Blocks& blocks, const IdealNetwork& network) {
  const Job& job = network.job;
  const double pace = slowest_gpu_factor(*network.interconnect.gpu, job.layout.gpus());
  const std::vector<std::pair<Span, Span>> spans = spans_of(blocks, network, pace);
  const Span start = job.host_waits_for_sends() ? span_of({HostWait{}}, {}, pace) : Span();
  std::vector<Round> rounds;
  for (const Chunk chunk : blocks.cut(job)) {
    Span forward;
    Span backward;
    for (const int kind : chunk)
      std::tie(forward, backward) =
          std::pair(forward.then(spans[kind].first), spans[kind].second.then(backward));
    // Without a pipeline the one follows the other. In one, other passes may come between.
    if (job.layout.pipeline == 1) std::tie(forward, backward) = std::pair(forward.then(backward), Span());
    std::tie(forward, backward) = std::pair(start.then(forward), start.then(backward));
    rounds.push_back(
        {forward.after_gpu.gpu + backward.after_gpu.gpu, forward.after_host.host + backward.after_host.host});
  }
  return rounds;
}

/// The data-parallel traffic of some weights in a step, as if each round of it were one call.
struct SyncTime {
  Seconds sharded;
  Seconds across_replicas;

  SyncTime(const Weights& held, const Weights& trained, double passes, const IdealNetwork& network) {
    const bool in_each_pass = network.job.layout.sharding == Sharding::zero3;
    const WeightSync sync = weight_sync(network.job, held, trained);
    sharded = network.longest(sync.gather) * (in_each_pass ? 2 * passes : 1) +
              network.longest(sync.scatter) * (in_each_pass ? passes : 1);
    across_replicas = network.longest(sync.across_replicas);
  }
  Seconds longest() const { return std::max(sharded, across_replicas); }
};

/// Where each layer has calls of its own, each pays its own latency.
Seconds sync_time(const Blocks& blocks, const Stage& stage, const IdealNetwork& network) {
  const double passes = network.job.micro_batches() * stage.share_of_micro_batches;
  Seconds time = SyncTime(stage.held, stage.trained, passes, network).longest();
  for (std::size_t kind = 0; moves_single_blocks(network.job) && kind < blocks.kinds.size(); ++kind) {
    const Block& block = blocks.kinds[kind];
    if (stage.blocks[kind] > 1)
      time =
          std::max(time, SyncTime(block.held, block.trained, passes, network).longest() * stage.blocks[kind]);
  }
  return time;
}

Seconds beside(Seconds traffic, Seconds work, const Software& software) {
  return work + (software.data_overlap ? lost_to_overlap(work, traffic, software.overlap_slowdown) : traffic);
}

/// Nothing can hide the first block's gather, nor the reduction of its gradients, which come last.
Seconds exposed_ends(const Block& first, const IdealNetwork& network) {
  const WeightSync sync = weight_sync(network.job, first.held, first.trained);
  return network.longest(sync.gather) + network.longest(sync.scatter) + network.longest(sync.across_replicas);
}

}  // namespace

std::vector<Seconds> least_block_times(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                                       int gpus_per_domain, int gpus) {
  std::vector<Seconds> times;
  for (const auto& [forward, backward] :
       spans_of(blocks, {job, interconnect, gpus_per_domain}, slowest_gpu_factor(*interconnect.gpu, gpus)))
    times.push_back(forward.after_gpu.gpu + backward.after_gpu.gpu);
  return times;
}

Seconds least_step_time(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                        int gpus_per_domain, Seconds mean_work, Seconds most_work) {
  const IdealNetwork network{job, interconnect, gpus_per_domain};
  Stage mean;
  for (const int kind : blocks.order) {
    if (!blocks.kinds[kind].is_layer()) continue;
    mean.held.add(blocks.kinds[kind].held, 1.0 / job.layout.pipeline);
    mean.trained.add(blocks.kinds[kind].trained, 1.0 / job.layout.pipeline);
  }
  const Seconds traffic = SyncTime(mean.held, mean.trained, job.micro_batches(), network).longest();
  const Seconds ends =
      job.layout.schedule->fills_and_drains ? exposed_ends(blocks.kinds.front(), network) : Seconds();
  return std::max({ends + most_work, traffic, beside(traffic, mean_work, job.training.software)}) +
         input_time(job);
}

StepBound bound_step(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                     int gpus_per_domain) {
  const Layout& layout = job.layout;
  const Software& software = job.training.software;
  const IdealNetwork network{job, interconnect, gpus_per_domain};
  const std::vector<Round> rounds = time_chunks(blocks, network);
  const bool crosses_domains = layout.stride(Axis::pipeline) >= gpus_per_domain;
  const Seconds hop = layout.pipeline > 1 && crosses_domains ? network.time(blocks.message()) : Seconds();
  // Schedules that put weight gradients off, or fill from both ends, are bounded by their work alone.
  const bool fills_and_drains = layout.schedule->fills_and_drains;
  StepBound bound{};
  Seconds optimizer;
  Seconds traffic;
  const Seconds ends = fills_and_drains ? exposed_ends(blocks.kinds.front(), network) : Seconds();
  Seconds fill_and_drain = ends;
  const std::vector<Stage> stages = describe_stages(job, blocks);
  for (int index = 0; index < layout.pipeline; ++index) {
    const Stage& stage = stages[index];
    const double passes = job.micro_batches() * stage.share_of_micro_batches;
    Seconds work;
    Seconds launching;
    for (const int chunk : layout.schedule->chunks_of(job.pipeline_shape(), index)) {
      work += rounds[chunk].gpu * passes;
      launching += rounds[chunk].host * passes;
    }
    if (index == 0 || stage.blocks != stages[index - 1].blocks) {
      traffic = sync_time(blocks, stage, network);
      optimizer = std::max(optimizer, optimizer_time(job, *interconnect.gpu, blocks, stage));
    }
    const Seconds beside_traffic = beside(traffic, work, software);
    // Weights that travel once a step can hide only behind the first forward pass and the last backward pass.
    const bool travels_once = layout.pipeline == 1 && layout.sharding != Sharding::zero3;
    const Seconds after_traffic = traffic + (travels_once ? work - rounds.front().gpu : Seconds());
    bound.time = std::max({bound.time, fill_and_drain + work, launching, after_traffic, beside_traffic});
    if (fills_and_drains) fill_and_drain += rounds[index].gpu + 2 * hop;
    bound.memory = std::ranges::max(bound.memory, memory_use(job, blocks, stage), {}, &MemoryUse::reserved);
  }
  if (fills_and_drains) {
    // With few micro-batches, the first one's trip through every chunk and back is the longer chain.
    Seconds trip = 2 * hop * static_cast<double>(rounds.size() - 1);
    for (const Round& round : rounds) trip += round.gpu;
    bound.time = std::max(bound.time, ends + trip);
  }
  bound.after_passes = optimizer + input_time(job);
  bound.time += bound.after_passes;
  return bound;
}

}  // namespace trainsim
