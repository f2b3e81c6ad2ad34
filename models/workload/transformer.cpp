#include "models/workload/transformer.hpp"

#include "models/training/lowering/block_writer.hpp"

namespace trainsim {
namespace {

std::optional<JobProblem> check_heads(const Layout& layout, const Heads& heads) {
  if (auto problem = unless_divides("tensor", layout.tensor, heads.heads, "the attention heads"))
    return problem;
  if (layout.tensor % heads.kv_heads != 0) {
    if (auto problem = unless_divides("tensor", layout.tensor, heads.kv_heads, "the key-value heads"))
      return problem;
  }
  if (layout.context_method != ContextMethod::all_to_all) return std::nullopt;
  return unless_divides("context", layout.context, heads.heads / layout.tensor,
                        "the heads on a tensor-parallel rank, as all-to-all needs");
}

/// A recurrence is split by its heads, for context parallelism too.
std::optional<JobProblem> check_recurrence(const Layout& layout, int heads, const std::string& what) {
  if (auto problem = unless_divides("tensor", layout.tensor, heads, what)) return problem;
  return unless_divides("context", layout.context, heads / layout.tensor,
                        what + " on a tensor-parallel rank");
}

Operations embedding_operations(const Stack& encoder, const Training& training) {
  Operations operations;
  for (const StackLayer& layer : encoder) {
    for (int copy = 0; copy < layer.count && training.image_tokens > 0; ++copy)
      operations.insert(operations.end(), layer.operations.begin(), layer.operations.end());
  }
  operations.push_back({Lookup{}, Region::ends});
  return operations;
}

}  // namespace

Blocks Transformer::blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const {
  Blocks blocks;
  const auto new_kind = [&](Block::Place place, const Operations& operations, bool is_redone) {
    blocks.kinds.push_back(BlockWriter(model, execution, gpu, gpus_per_domain, blocks.transfers)
                               .write(place, operations, is_redone));
    return static_cast<int>(blocks.kinds.size()) - 1;
  };
  const Training& training = execution.training;
  const Stack images = encoder(training);
  const bool redoes_images = training.image_tokens > 0 && training.recompute.covers_layer(0, model.depth());
  blocks.order.push_back(
      new_kind(Block::Place::embedding, embedding_operations(images, training), redoes_images));
  if (training.image_tokens == 0) {
    const double idle = weights_of(images) / execution.layout.tensor;
    blocks.kinds.front().held.dense += idle;
    blocks.kinds.front().trained.dense += training.lora_rank > 0 ? 0 : idle;
  }
  // The encoder's layers are redone one at a time.
  if (redoes_images) blocks.kinds.front().scratch *= 1.0 / model.vision->layers;
  std::map<std::tuple<Layer, Block::Place, bool>, int> kinds;
  for (int index = 0; index < model.depth(); ++index) {
    const Block::Place place = index < model.layers ? Block::Place::layer : Block::Place::prediction;
    const bool is_redone = execution.training.recompute.covers_layer(index, model.depth());
    const auto [entry, is_new] = kinds.try_emplace({model.layer_at(index), place, is_redone});
    if (is_new)
      entry->second = new_kind(place, layer_operations(model, index, execution.layout.tensor), is_redone);
    blocks.order.push_back(entry->second);
  }
  blocks.order.push_back(new_kind(Block::Place::loss, loss_operations(model), false));
  blocks.boundary = half_float * training.micro_batch * training.sequence_length * model.hidden /
                    (execution.layout.context * execution.layout.tensor);
  blocks.ties_embeddings = model.tied_embeddings;
  return blocks;
}

ParameterCounts Transformer::parameters(const Training& training) const {
  const double encoding = weights_of(encoder(training));
  const double total = total_parameters(model) + encoding;
  return {total, active_parameters(model) + encoding,
          training.lora_rank > 0 ? lora_parameters(model, training.lora_rank) : total};
}

Cuts Transformer::cuts() const {
  return {model.layers, model.prediction_layers, model.attends() ? model.heads : model.hidden,
          model.has(Sublayer::experts) ? model.moe->experts : 0};
}

Stack Transformer::encoder(const Training& training) const {
  if (!model.vision) return {};
  return stack_of(*model.vision, model.hidden, training.image_tokens, training.sequence_length);
}

std::optional<TokenFlops> Transformer::flops(const Training& training) const {
  const TokenFlops text = flops_per_token(model, training.attended_length(), training.lora_rank);
  const TokenFlops images = flops_of(encoder(training));
  // A frozen matrix needs no weight gradient.
  return TokenFlops{text.matrices + images.matrices * (training.lora_rank > 0 ? 2.0 / 3 : 1),
                    text.causal_attention + images.full_attention,
                    text.full_attention + images.full_attention};
}

Seconds Transformer::least_time(const Training& training, const Gpu& gpu) const {
  return least_time_for(
      Transformer::flops(training)->matrices * training.global_batch * training.sequence_length, training,
      gpu);
}

std::optional<JobProblem> Transformer::check_training(const Training& training) const {
  if (training.recompute.layers > model.depth())
    return JobProblem{
        "training", "recompute",
        fmt::format("the model has only {}. Lower it, or write full.", counted(model.depth(), "layer"))};
  if (training.image_tokens > 0 && !model.vision)
    return JobProblem{"training", "image_tokens",
                      "the model has no vision encoder. Remove it, or add model.vision."};
  if (training.image_tokens > training.sequence_length)
    return JobProblem{"training", "image_tokens",
                      fmt::format("is more than a whole sequence. Keep it to {}.", training.sequence_length)};
  if (model.moe && training.expert_imbalance * model.moe->top_k > model.moe->experts)
    return JobProblem{"training", "expert_imbalance",
                      fmt::format("would send one expert more than every token. Keep it to {}.",
                                  show(1.0 * model.moe->experts / model.moe->top_k))};
  return std::nullopt;
}

std::optional<JobProblem> Transformer::check_layout(const Execution& execution) const {
  const Layout& layout = execution.layout;
  std::optional<JobProblem> problem;
  if (model.has(Sublayer::attention)) problem = check_heads(layout, model);
  if (!problem && model.has(Sublayer::window)) problem = check_heads(layout, *model.sliding_window);
  if (!problem && model.has(Sublayer::linear_attention))
    problem = check_recurrence(layout, model.linear_attention->value_heads, "linear attention's value heads");
  if (!problem && model.has(Sublayer::state_space))
    problem = check_recurrence(layout, model.state_space->parts(), "the state-space heads");
  // Sequences of uneven length are padded to suit the ranks.
  if (problem || layout.engines.tensor > 0) return problem;
  return unless_divides("context", layout.context, execution.training.sequence_length, "the sequence length");
}

}  // namespace trainsim
