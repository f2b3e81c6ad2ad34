#include "models/training/stage.hpp"

#include <algorithm>

#include "models/hardware/kernels.hpp"

namespace trainsim {
namespace {

/// An FP32 master copy and Adam's two moments.
constexpr Bytes optimizer_state{12};
/// Adam reads and writes its state, reads the gradient twice (once for its norm) and writes the new weight.
constexpr Bytes optimizer_traffic{34};

void add_weights(Weights& sum, const Weights& more, double times = 1) {
  sum.dense += more.dense * times;
  sum.expert += more.expert * times;
}

double shard_of(const Layout& layout, const Weights& weights) {
  return weights.dense / layout.shards(false) + weights.expert / layout.shards(true);
}

/// A frozen base has no master copy to round from, so FP8 training keeps it in FP8 alone.
Bytes weight_size(const Training& training) {
  return training.lora_rank > 0 ? element_size(training.precision) : Bytes(2);
}

double largest_block(const BlockCosts& costs, const Stage& stage, Weights BlockCost::*weights,
                     bool layers_only) {
  double largest = 0;
  for (const BlockKind kind : all_of<BlockKind>()) {
    if (stage.blocks[kind] == 0 || (layers_only && (kind == BlockKind::embedding || kind == BlockKind::loss)))
      continue;
    largest = std::max(largest, layers_only ? (costs[kind].*weights).dense : (costs[kind].*weights).total());
  }
  return largest;
}

Bytes gradient_memory(const Job& job, const BlockCosts& costs, const Stage& stage) {
  const Bytes size = job.training.software.gradient_size();
  const Bytes whole = size * stage.trained.total();
  if (job.layout.sharding <= Sharding::zero1) return whole;
  // Gradients stay whole until they are scattered: a chunk's through a run of its passes, or a block's.
  const bool has_runs =
      stage.chunks > 1 || (job.layout.schedule->runs_forwards_first && job.micro_batches() > 1);
  const bool by_chunk = job.layout.sharding == Sharding::zero2 && has_runs;
  const double unscattered = by_chunk ? stage.trained_in_largest_chunk.total()
                                      : largest_block(costs, stage, &BlockCost::trained, false);
  return std::min(whole, size * (shard_of(job.layout, stage.trained) + unscattered));
}

Bytes activation_memory(const Schedule& schedule, const BlockCosts& costs, const Stage& stage) {
  Bytes saved;
  Bytes scratch;
  for (const BlockKind kind : all_of<BlockKind>()) {
    if (stage.blocks[kind] == 0) continue;
    // Usually the last chunk's backward pass follows its forward pass at once.
    const double copies =
        kind == BlockKind::loss && !schedule.runs_forwards_first ? 1 : 1.0 * stage.in_flight / stage.chunks;
    saved += costs[kind].saved * stage.blocks[kind] * copies;
    scratch = std::max(scratch, costs[kind].scratch);
  }
  return saved + scratch;
}

}  // namespace

std::vector<Stage> describe_stages(const Job& job, const BlockCosts& costs,
                                   const std::vector<std::vector<BlockKind>>& chunks) {
  const PipelineShape shape = job.pipeline_shape();
  std::vector<Stage> stages(shape.stages);
  for (int index = 0; index < shape.stages; ++index) {
    Stage& stage = stages[index];
    for (const int chunk : job.layout.schedule->chunks_of(shape, index)) {
      Weights trained;
      for (const BlockKind kind : chunks[chunk]) {
        ++stage.blocks[kind];
        add_weights(stage.held, costs[kind].held);
        add_weights(trained, costs[kind].trained);
      }
      add_weights(stage.trained, trained);
      if (trained.total() > stage.trained_in_largest_chunk.total()) stage.trained_in_largest_chunk = trained;
      ++stage.chunks;
    }
    if (job.model.tied_embeddings && stage.blocks[BlockKind::embedding] > 0 &&
        stage.blocks[BlockKind::loss] > 0) {
      add_weights(stage.held, costs[BlockKind::loss].held, -1);
      add_weights(stage.trained, costs[BlockKind::loss].trained, -1);
    }
    stage.in_flight = job.layout.schedule->in_flight(shape, index);
    stage.share_of_micro_batches = 1.0 * shape.virtual_stages / stage.chunks;
  }
  return stages;
}

MemoryUse memory_use(const Job& job, const BlockCosts& costs, const Stage& stage) {
  const Layout& layout = job.layout;
  const Bytes weight = weight_size(job.training);
  MemoryUse use{.weights = weight * stage.held.total(),
                .gradients = gradient_memory(job, costs, stage),
                .optimizer = optimizer_state * shard_of(layout, stage.trained),
                .activations = activation_memory(*layout.schedule, costs, stage),
                .buffers = Bytes()};
  if (layout.sharding == Sharding::zero3) {
    // The block in use and the one being fetched are whole.
    use.weights = std::min(use.weights, weight * (shard_of(layout, stage.held) +
                                                  2 * largest_block(costs, stage, &BlockCost::held, false)));
  } else if (job.training.software.fused_gradient_accumulation && !job.model.measured) {
    // Autograd still wants a gradient of each shape, so one placeholder of each stays allocated.
    use.buffers = Bytes(2) * (largest_block(costs, stage, &BlockCost::trained, true) +
                              costs[BlockKind::loss].trained.dense * stage.blocks[BlockKind::loss]);
  }
  return use;
}

std::vector<MemoryUse> memory_by_stage(const Job& job, const Gpu& gpu, int gpus_per_domain) {
  const BlockCosts costs = cost_blocks(job, gpu, gpus_per_domain);
  std::vector<MemoryUse> uses;
  for (const Stage& stage :
       describe_stages(job, costs, cut_into_chunks(job.model, job.pipeline_shape().chunks())))
    uses.push_back(memory_use(job, costs, stage));
  return uses;
}

Seconds optimizer_time(const Job& job, const Gpu& gpu, const Stage& stage) {
  const Software& software = job.training.software;
  const double whole =
      job.layout.sharding == Sharding::zero3 ? shard_of(job.layout, stage.trained) : stage.trained.total();
  // Gradients are zeroed, and FP8 training casts and transposes the new weights.
  const Bytes refresh = software.gradient_size() + Bytes(job.training.precision == Precision::fp8 ? 4 : 0);
  const Bytes traffic = optimizer_traffic * shard_of(job.layout, stage.trained) + refresh * whole;
  return streaming_time(gpu, traffic) + (job.model.measured ? Seconds() : software.step_overhead);
}

std::vector<Bucket> fill_buckets(const Job& job, const BlockCosts& costs,
                                 const std::vector<BlockKind>& chunk) {
  // Megatron-Core's default size, which keeps each rank's slice large. zero3 moves one block at a time.
  const double full =
      job.layout.sharding == Sharding::zero3 ? 0 : std::max(40e6, 1e6 * job.layout.copies(false));
  std::vector<Bucket> buckets;
  for (std::size_t next = 0; next < chunk.size();) {
    Bucket& bucket = buckets.emplace_back();
    Weights held;
    Weights trained;
    do {
      bucket.blocks.push_back(chunk[next]);
      // A tied head travels once, as the embedding.
      if (job.model.tied_embeddings && chunk[next] == BlockKind::loss &&
          chunk.front() == BlockKind::embedding)
        continue;
      add_weights(held, costs[chunk[next]].held);
      add_weights(trained, costs[chunk[next]].trained);
    } while (++next < chunk.size() && trained.total() < full);
    bucket.sync = weight_sync(job, held, trained);
  }
  return buckets;
}

WeightSync weight_sync(const Job& job, const Weights& held, const Weights& trained) {
  const Software& software = job.training.software;
  const Bytes gathered =
      software.fp8_gather ? element_size(job.training.precision) : weight_size(job.training);
  WeightSync sync;
  for (const bool experts : {false, true}) {
    const int shards = job.layout.shards(experts);
    const Bytes gradients = software.gradient_size() * trained.of(experts);
    const auto add = [](std::vector<WeightSync::Call>& calls, Role role, Op op, Bytes size) {
      if (size > Bytes()) calls.push_back({role, {op, size}});
    };
    if (shards > 1) {
      const Role role = experts ? Role::expert_shard : Role::shard;
      add(sync.gather, role, Op::all_gather,
          gathered * (job.layout.sharding == Sharding::zero3 ? held : trained).of(experts));
      add(sync.scatter, role, Op::reduce_scatter, gradients);
    }
    if (job.layout.copies(experts) > shards)
      add(sync.across_replicas, experts ? Role::expert_replica : Role::replica, Op::all_reduce,
          gradients / shards);
  }
  return sync;
}

}  // namespace trainsim
