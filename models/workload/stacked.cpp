#include "models/workload/stacked.hpp"

#include <map>

#include "models/training/lowering/block_writer.hpp"

namespace trainsim {

Blocks Stacked::blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const {
  Execution own = execution;
  if (own.training.software.lean_loop) own.training.software.cuda_graphs.values.fill(true);
  const int depth = cuts().depth();
  Blocks blocks;
  for (const StackLayer& layer : stack()) {
    Model widths;
    widths.hidden = static_cast<int>(layer.width);
    std::map<bool, int> kinds;
    for (int copy = 0; copy < layer.count; ++copy) {
      const bool is_redone =
          own.training.recompute.covers_layer(static_cast<int>(blocks.order.size()), depth);
      const auto [kind, is_new] = kinds.try_emplace(is_redone, blocks.kinds.size());
      if (is_new)
        blocks.kinds.push_back(BlockWriter(widths, own, gpu, gpus_per_domain, blocks.transfers)
                                   .write(Block::Place::layer, layer.operations, is_redone));
      blocks.order.push_back(kind->second);
    }
  }
  return blocks;
}

ParameterCounts Stacked::parameters(const Training& /*training*/) const {
  const double weights = weights_of(stack());
  return {weights, weights, weights};
}

Cuts Stacked::cuts() const {
  Cuts cuts{.layers = 0};
  for (const StackLayer& layer : stack()) cuts.layers += layer.count;
  return cuts;
}

Seconds Stacked::least_time(const Training& training, const Gpu& gpu) const {
  return least_time_for(flops_of(stack()).matrices * training.global_batch, training, gpu);
}

std::optional<JobProblem> Stacked::check_training(const Training& training) const {
  for (const auto& [is_given, key] : {std::pair{training.sequence_length > 1, "sequence_length"},
                                      {training.image_tokens > 0, "image_tokens"},
                                      {training.lora_rank > 0, "lora"}}) {
    if (is_given) return JobProblem{"training", key, "applies only to a language model. Remove it."};
  }
  return std::nullopt;
}

Stack Diffusion::stack() const {
  return std::visit([](const auto& each) { return stack_of(each); }, net);
}

Blocks Diffusion::blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const {
  const auto* shape = std::get_if<DiffusionTransformer>(&net);
  if (shape == nullptr) return Stacked::blocks(execution, gpu, gpus_per_domain);
  Execution own = execution;
  own.training.software.memory_passes *= own.training.software.modulation_passes;
  Blocks blocks = Stacked::blocks(own, gpu, gpus_per_domain);
  blocks.boundary = half_float * own.training.micro_batch * (shape->image_tokens + shape->text_tokens) *
                    shape->hidden / own.layout.tensor;
  return blocks;
}

Cuts Diffusion::cuts() const {
  const auto* shape = std::get_if<DiffusionTransformer>(&net);
  if (shape == nullptr) return Stacked::cuts();
  return {.layers = 1 + shape->double_blocks + shape->single_blocks, .width = shape->heads};
}

/// A latent is stored as a mean and a variance. The text is short for a U-Net, and embedded for a
/// transformer.
DataSet Diffusion::data() const {
  constexpr double latent_values_per_token = 64;
  const auto sample =
      Overloaded{[](const UNet& of) { return 2 * Bytes(4) * of.latent * of.latent * of.latent_channels; },
                 [](const DiffusionTransformer& of) {
                   return half_float * (2 * latent_values_per_token * of.image_tokens +
                                        1.0 * of.text_tokens * of.text_width);
                 }};
  return {.sample = std::visit(sample, net)};
}

std::optional<JobProblem> Diffusion::check_layout(const Execution& execution) const {
  const auto* shape = std::get_if<DiffusionTransformer>(&net);
  if (shape == nullptr) return std::nullopt;
  if (execution.layout.context > 1)
    return JobProblem{"parallelism", "context", "is not modelled for diffusion. Set it to 1."};
  if (execution.pipeline_shape().chunks() > cuts().depth())
    return JobProblem{
        "parallelism", "pipeline",
        fmt::format("times virtual_stages is more than the {} layers. Lower it.", cuts().depth())};
  return unless_divides("tensor", execution.layout.tensor, shape->heads, "the attention heads");
}

/// Before the first layer, the GPU draws the neighbours hop by hop, and its host waits for each hop's size.
Blocks GraphLearning::blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const {
  Blocks blocks = Stacked::blocks(execution, gpu, gpus_per_domain);
  const Software& software = execution.training.software;
  const double drawn = execution.training.micro_batch * net.nodes_within(net.fanout.size());
  const Seconds sampling = streaming_time(gpu, Bytes(software.sampling_bytes) * drawn) +
                           software.sampling_overhead * static_cast<double>(net.fanout.size());
  Block& first = blocks.kinds.front();
  first.alone[Pass::forward].insert(first.alone[Pass::forward].begin(), Kernels{sampling});
  first.busy += sampling;
  return blocks;
}

/// Features are stored in FP8.
DataSet GraphLearning::data() const {
  const Bytes node = element_size(Precision::fp8) * net.features;
  return {.sample = node * net.nodes_within(net.fanout.size()), .size = node * net.nodes};
}

}  // namespace trainsim
