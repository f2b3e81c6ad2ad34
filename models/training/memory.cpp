#include "models/training/memory.hpp"

#include "models/training/optimizer.hpp"

namespace trainsim {
namespace {

/// What a stage's blocks come to.
struct Contents {
  Bytes saved;         ///< By its layers, for all the micro-batches in flight.
  Bytes offloaded;     ///< Likewise, in the host.
  Bytes saved_in_one;  ///< The most that one pass of one layer adds to that.
  Bytes layer_scratch;
  Bytes loss;  ///< The logits and all that goes with them.
  Bytes earlier_losses;
  double largest_held = 0;
  double largest_trained = 0;
  double largest_dense = 0;
  double held_at_the_ends = 0;
  double head = 0;
};

Contents contents_of(const Job& job, const Blocks& blocks, const Stage& stage) {
  const double in_flight = stage.in_flight / stage.chunks;
  // Usually the last chunk's backward pass follows its forward pass at once.
  const double at_the_end = job.layout.schedule->runs_forwards_first ? in_flight : 1;
  Contents sum;
  sum.held_at_the_ends = stage.held.total();
  for (std::size_t kind = 0; kind < blocks.kinds.size(); ++kind) {
    const Block& block = blocks.kinds[kind];
    if (stage.blocks[kind] == 0) continue;
    if (block.place == Block::Place::loss) {
      sum.loss = block.saved + block.scratch;
      sum.earlier_losses = block.saved * (at_the_end - 1);
      sum.head = block.trained.dense;
    }
    if (block.place == Block::Place::embedding) {
      sum.saved += block.saved * in_flight;
      sum.layer_scratch = std::max(sum.layer_scratch, block.scratch);
    }
    if (!block.is_layer()) continue;
    const double passes = stage.blocks[kind] * (block.place == Block::Place::layer ? in_flight : at_the_end);
    sum.saved += block.saved * passes;
    sum.offloaded += block.offloaded * passes;
    sum.saved_in_one = std::max(sum.saved_in_one, block.saved);
    sum.layer_scratch = std::max(sum.layer_scratch, block.scratch);
    sum.largest_held = std::max(sum.largest_held, block.held.total());
    sum.largest_trained = std::max(sum.largest_trained, block.trained.total());
    sum.largest_dense = std::max(sum.largest_dense, block.trained.dense);
    sum.held_at_the_ends -= block.held.total() * stage.blocks[kind];
  }
  return sum;
}

MemoryUse with_whole_weights(const Job& job, const Stage& stage, const Contents& contents) {
  const Software& software = job.training.software;
  const Bytes weight = weight_size(job.training);
  double gradients = stage.trained.total();
  if (job.layout.sharding == Sharding::zero2) {
    // Gradients stay whole until they are scattered: a chunk's through a run of its passes, or a block's.
    const bool has_runs =
        stage.chunks > 1 || (job.layout.schedule->runs_forwards_first && job.micro_batches() > 1);
    const double unscattered =
        has_runs ? stage.trained_in_largest_chunk.total() : std::max(contents.largest_trained, contents.head);
    gradients = std::min(gradients, stage.trained.shard(job.layout) + unscattered);
  }
  MemoryUse use{};
  use.weights = weight * (job.training.offload[Offload::weights]
                              ? std::min(stage.held.total(),
                                         2 * std::max(contents.largest_held, contents.held_at_the_ends))
                              : stage.held.total());
  use.gradients = software.gradient_size() * gradients;
  use.optimizer = optimizer_memory(job, stage);
  use.activations =
      contents.saved + contents.earlier_losses + std::max(contents.loss, contents.layer_scratch);
  use.buffers = Bytes(software.gradient_buffer_bytes) * gradients;
  // Autograd still wants a gradient of each shape, so one placeholder of each stays allocated.
  if (software.fused_gradient_accumulation && !job.work().is_measured())
    use.buffers += Bytes(2) * (contents.largest_dense + contents.head);
  // An optimizer that works on FP32 shards first widens its shard of the gradients, once the activations are
  // gone.
  const bool widens = software.fp32_shards && software.gradient_precision != GradientPrecision::fp32 &&
                      job.training.precision != Precision::fp16 && !job.training.offload[Offload::optimizer];
  if (const Bytes widened = Bytes(4) * stage.trained.shard(job.layout); widens && widened > use.activations) {
    use.activations = Bytes();
    use.buffers += widened;
  }
  return use;
}

/// zero3 peaks at the loss, as the last layer's gradients are scattered, or as those of the ends are.
MemoryUse with_sharded_weights(const Job& job, const Stage& stage, const Contents& contents) {
  const Software& software = job.training.software;
  const Layout& layout = job.layout;
  const Bytes weight = weight_size(job.training);
  const double trained = stage.trained.shard(layout);
  MemoryUse state{};
  state.weights = weight * stage.held.shard(layout);
  state.gradients = (software.is_wholly_narrow() ? Bytes(2) : software.gradient_size()) * trained;
  state.optimizer = optimizer_memory(job, stage);
  if (software.fp32_shards) {
    // The master copy is the only one.
    state.weights += (Bytes(4) - weight) * trained;
    state.optimizer -= Bytes(4) * trained;
    state.gradients = Bytes(4) * trained;
  }
  if (job.training.offload[Offload::weights]) state.weights = Bytes();
  const auto moment = [&](Bytes activations, Bytes buffers, bool has_gradients) {
    MemoryUse use = state;
    std::tie(use.activations, use.buffers) = std::tie(activations, buffers);
    // Such shards' gradients are freed after each step.
    if (!has_gradients && (software.fp32_shards || software.is_wholly_narrow()) && job.micro_batches() == 1)
      use.gradients = Bytes();
    return use;
  };
  // The ends stay gathered. A block's gradients are whole, and again in the collective's buffer.
  const Bytes ends = weight * contents.held_at_the_ends;
  const Bytes scattering = Bytes(2) + software.gradient_size();
  const Bytes layer = ends + weight * contents.largest_held + scattering * contents.largest_trained;
  const Bytes saved = contents.saved + contents.earlier_losses;
  const std::array moments{
      moment(saved + contents.loss, ends, false),
      moment(saved - contents.saved_in_one + contents.layer_scratch, layer, false),
      moment(Bytes(), std::max(layer, ends + scattering * stage.trained_at_the_ends), true)};
  return std::ranges::max(moments, {}, &MemoryUse::tensors);
}

/// An offloaded optimizer also keeps the gradients that it works on, in FP32.
Bytes offloaded_bytes(const Job& job, const Stage& stage, const Contents& contents) {
  const Training& training = job.training;
  Bytes host = contents.offloaded;
  if (training.offload[Offload::optimizer])
    host += optimizer_memory(job, stage) + Bytes(4) * stage.trained.shard(job.layout);
  if (training.offload[Offload::weights])
    host += weight_size(training) *
            (job.layout.sharding == Sharding::zero3 ? stage.held.shard(job.layout) : stage.held.total());
  return host;
}

}  // namespace

MemoryUse memory_use(const Job& job, const Blocks& blocks, const Stage& stage) {
  const Contents contents = contents_of(job, blocks, stage);
  MemoryUse use = job.layout.sharding == Sharding::zero3 ? with_sharded_weights(job, stage, contents)
                                                         : with_whole_weights(job, stage, contents);
  if (job.training.offload[Offload::optimizer]) use.optimizer = Bytes();
  use.host = offloaded_bytes(job, stage, contents);
  // Only tensors that come and go leave gaps.
  const Bytes passing = use.activations + (job.layout.sharding == Sharding::zero3 ? use.buffers : Bytes());
  use.reserve = context_memory + passing * job.training.software.allocator_slack;
  return use;
}

std::vector<MemoryUse> memory_by_stage(const Job& job, const Blocks& blocks) {
  std::vector<MemoryUse> uses;
  for (const Stage& stage : describe_stages(job, blocks)) uses.push_back(memory_use(job, blocks, stage));
  return uses;
}

MemoryUse fullest_gpu(const Job& job, const Blocks& blocks) {
  return std::ranges::max(memory_by_stage(job, blocks), {}, &MemoryUse::reserved);
}

}  // namespace trainsim
