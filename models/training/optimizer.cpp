#include "models/training/optimizer.hpp"

#include "models/hardware/kernels.hpp"

namespace trainsim {
namespace {

/// Besides reading and writing its state, it reads the gradient twice (once for its norm) and writes the new
/// weight.
constexpr Bytes traffic_beside_state{10};
/// Fused Adam moved 3.5 TB/s on an H200, where an addition moved 4.4.
constexpr double optimizer_efficiency = 0.8;
/// An assumption: one GPU's share of what its host's cores can stream.
constexpr Bandwidth host_memory_bandwidth = 25 * gigabyte_per_second;

}  // namespace

Bytes optimizer_memory(const Job& job, const Stage& stage) {
  const Training& training = job.training;
  Bytes each = optimizer_state(training);
  // Loss scaling is undone on an FP32 copy of the gradients.
  if (training.precision == Precision::fp16 &&
      training.software.gradient_precision != GradientPrecision::fp32)
    each += Bytes(4);
  // Muon leaves the embedding and the output matrix to Adam.
  const Bytes second_moments =
      Bytes(training.optimizer == Optimizer::muon ? 4 : 0) * stage.trained_at_the_ends;
  return each * stage.trained.shard(job.layout) + second_moments / job.layout.shards(false);
}

Seconds optimizer_time(const Job& job, const Gpu& gpu, const Blocks& blocks, const Stage& stage) {
  const Training& training = job.training;
  const Bytes gradient = training.software.gradient_size();
  const double shard = stage.trained.shard(job.layout);
  const Bytes traffic = (2 * optimizer_state(training) + traffic_beside_state) * shard;
  // Gradients are zeroed, and quantized training casts and transposes the new weights.
  const Bytes refresh = gradient + Bytes(is_quantized(training.precision) ? 4 : 0);
  Seconds time =
      streaming_time(gpu, refresh * (job.layout.sharding == Sharding::zero3 ? shard : stage.trained.total()));
  time += training.offload[Offload::optimizer]
              ? (gradient + Bytes(2)) * shard / gpu.host_bandwidth + traffic / host_memory_bandwidth
              : streaming_time(gpu, traffic) / optimizer_efficiency;
  if (training.optimizer != Optimizer::muon) return time;
  for (std::size_t kind = 0; kind < blocks.kinds.size(); ++kind)
    time += Flops(blocks.kinds[kind].orthogonalising.shard(job.layout)) * stage.blocks[kind] /
            (gpu.bf16_flops * gpu.gemm_efficiency * sustained_pace(gpu, Precision::bf16));
  return time;
}

}  // namespace trainsim
