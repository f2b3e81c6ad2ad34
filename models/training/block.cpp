#include "models/training/block.hpp"

#include <map>
#include <tuple>

#include "models/training/lowering/block_writer.hpp"

namespace trainsim {
namespace {

/// A measured workload is cut into equal slices, so that gradients can be reduced as they become ready.
Block measured_slice(const Job& job) {
  const MeasuredWorkload& workload = *job.model.measured;
  const Seconds third =
      (workload.time_per_batch + workload.time_per_sample * job.training.micro_batch) / job.model.layers / 3;
  Block slice;
  for (const Pass pass : all_of<Pass>())
    slice.alone[pass] = {Kernels{pass == Pass::backward ? 2 * third : third}};
  slice.busy = 3 * third;
  slice.held.dense = slice.trained.dense = workload.parameters / job.model.layers;
  return slice;
}

}  // namespace

Blocks describe_blocks(const Job& job, const Gpu& gpu, int gpus_per_domain) {
  const Model& model = job.model;
  if (model.measured) return {{measured_slice(job)}, std::vector<int>(model.layers), {}};
  Blocks blocks;
  const auto new_kind = [&](Block::Place place, const Operations& operations, bool is_redone) {
    blocks.kinds.push_back(
        BlockWriter(job, gpu, gpus_per_domain, blocks.transfers).write(place, operations, is_redone));
    return static_cast<int>(blocks.kinds.size()) - 1;
  };
  blocks.order.push_back(new_kind(Block::Place::embedding, {{Lookup{}, Region::ends}}, false));
  std::map<std::tuple<Layer, Block::Place, bool>, int> kinds;
  for (int index = 0; index < model.depth(); ++index) {
    const Block::Place place = index < model.layers ? Block::Place::layer : Block::Place::prediction;
    const bool is_redone = job.training.recompute.covers_layer(index, model.depth());
    const auto [entry, is_new] = kinds.try_emplace({model.layer_at(index), place, is_redone});
    if (is_new) entry->second = new_kind(place, layer_operations(model, index, job.layout.tensor), is_redone);
    blocks.order.push_back(entry->second);
  }
  blocks.order.push_back(new_kind(Block::Place::loss, loss_operations(model), false));
  return blocks;
}

std::vector<Chunk> Blocks::cut(int chunks) const {
  const int ends = last().is_layer() ? 0 : 1;
  int predictions = 0;
  while (ends > 0 && kinds[order[order.size() - 2 - predictions]].place == Block::Place::prediction)
    ++predictions;
  std::vector<int> counts = split_layers(static_cast<int>(order.size()) - 2 * ends, chunks, predictions);
  counts.front() += ends;
  counts.back() += ends;
  std::vector<Chunk> pieces;
  pieces.reserve(chunks);
  for (Chunk rest = order; const int count : counts) {
    pieces.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
  return pieces;
}

Bytes boundary_activations(const Job& job) {
  return half_float * job.training.micro_batch * job.training.sequence_length * job.model.hidden /
         (job.layout.context * job.layout.tensor);
}

}  // namespace trainsim
