#include "models/training/stage.hpp"

namespace trainsim {
namespace {

/// A paired forward pass allocates before its backward pass has freed as much. Set from one reading, of
/// Qwen3-30B.
constexpr double passes_kept_by_pairing = 1.0 / 3;

/// Tied weights are held once, and travel once, where both ends are together.
bool is_second_copy(const Blocks& blocks, const Block& block, bool has_embedding) {
  return blocks.ties_embeddings && has_embedding && block.place == Block::Place::loss;
}

}  // namespace

std::vector<Stage> describe_stages(const Job& job, const Blocks& blocks) {
  const PipelineShape shape = job.pipeline_shape();
  const std::vector<Chunk> chunks = blocks.cut(job);
  std::vector<Stage> stages(shape.stages);
  for (int index = 0; index < shape.stages; ++index) {
    Stage& stage = stages[index];
    stage.blocks.resize(blocks.kinds.size());
    const std::vector<int> own = job.layout.schedule->chunks_of(shape, index);
    const bool has_embedding = std::ranges::count(own, 0) > 0;
    for (const int chunk : own) {
      Weights trained;
      for (const int kind : chunks[chunk]) {
        const Block& block = blocks.kinds[kind];
        ++stage.blocks[kind];
        if (is_second_copy(blocks, block, has_embedding)) continue;
        stage.held.add(block.held);
        trained.add(block.trained);
        if (!block.is_layer()) stage.trained_at_the_ends += block.trained.dense;
      }
      stage.trained.add(trained);
      if (trained.total() > stage.trained_in_largest_chunk.total()) stage.trained_in_largest_chunk = trained;
      ++stage.chunks;
    }
    stage.in_flight = job.layout.schedule->in_flight(shape, index);
    if (job.pairs_passes() && !job.layout.schedule->overlaps_experts)
      stage.in_flight += passes_kept_by_pairing;
    stage.share_of_micro_batches = 1.0 * shape.virtual_stages / stage.chunks;
  }
  return stages;
}

std::vector<Bucket> fill_buckets(const Job& job, const Blocks& blocks, Chunk chunk) {
  // Megatron-Core's default size, which keeps each rank's slice large.
  const double full = moves_single_blocks(job) ? 0 : std::max(40e6, 1e6 * job.layout.copies(false));
  std::vector<Bucket> buckets;
  for (std::size_t next = 0; next < chunk.size();) {
    Bucket& bucket = buckets.emplace_back();
    Weights held;
    Weights trained;
    do {
      const Block& block = blocks.kinds[chunk[next]];
      bucket.blocks.push_back(chunk[next]);
      if (is_second_copy(blocks, block, blocks.kinds[chunk.front()].place == Block::Place::embedding))
        continue;
      held.add(block.held);
      trained.add(block.trained);
    } while (++next < chunk.size() && trained.total() < full);
    bucket.sync = weight_sync(job, held, trained);
  }
  return buckets;
}

WeightSync weight_sync(const Job& job, const Weights& held, const Weights& trained) {
  const Software& software = job.training.software;
  const Bytes gathered = software.fp8_gather && is_quantized(job.training.precision)
                             ? element_size(Precision::fp8)
                             : weight_size(job.training);
  const auto add = [&](std::vector<Transfer>& calls, Role role, Op op, Bytes size) {
    if (size > Bytes())
      calls.push_back({role,
                       {op, size},
                       1,
                       {1, software.data_efficiency,
                        software.single_rail[job.layout.sharding] && job.layout.sharding != Sharding::none}});
  };
  WeightSync sync;
  for (const bool experts : {false, true}) {
    const int shards = job.layout.shards(experts);
    const Bytes gradients = software.gradient_size() * trained.of(experts);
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
