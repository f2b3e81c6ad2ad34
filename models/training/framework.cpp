#include "models/training/framework.hpp"

namespace trainsim {
namespace {

struct Rule {
  bool is_broken;
  const char* key;
  const char* why;
  bool is_sure = true;
};

std::optional<Obstacle> first_broken(const Heeds& heeds, std::initializer_list<Rule> rules) {
  for (const Rule& rule : rules) {
    if (rule.is_broken && (!heeds || heeds(rule.key))) return Obstacle{rule.key, rule.why, rule.is_sure};
  }
  return std::nullopt;
}

bool has_order(const Layout& layout, std::array<Axis, 4> order) {
  Layout other = layout;
  other.order = order;
  return std::ranges::all_of(order, [&](Axis axis) {
    return layout.degree(axis) == 1 || layout.stride(axis) == other.stride(axis);
  });
}

bool splits_a_kv_head(const Job& job) {
  return job.is_transformer() && job.model().attends() && !job.model().latent_attention &&
         job.layout.tensor > job.model().kv_heads;
}

std::optional<Obstacle> megatron_obstacle(const Job& job, const Heeds& heeds) {
  const Layout& layout = job.layout;
  const Training& training = job.training;
  const Recompute& recompute = training.recompute;
  const Cuts cuts = job.work().cuts();
  const int whole_layers = recompute.whole_layers(cuts.depth());
  return first_broken(
      heeds,
      {
          {layout.pipeline > 1 && layout.schedule->name != "1f1b", "parallelism.schedule",
           "has only 1f1b. Use that."},
          {!has_order(layout, Layout().order) &&
               !has_order(layout, {Axis::tensor, Axis::context, Axis::pipeline, Axis::data}),
           "parallelism.order", "has only tp-cp-dp-pp and tp-cp-pp-dp. Use one of those."},
          {layout.virtual_stages > 1 && job.micro_batches() % layout.pipeline != 0,
           "parallelism.virtual_stages",
           "interleaves only a multiple of the pipeline's stages of micro-batches. Change the batch, or do "
           "not "
           "interleave."},
          {layout.context > 1 && training.sequence_length % (2 * layout.context) != 0, "parallelism.context",
           "needs twice this to divide the sequence. Lower it."},
          {recompute.modules[Module::activation] && cuts.experts == 0, "training.recompute",
           "recomputes the activation function only in experts. Use [norm], or [norm, mlp]."},
          {whole_layers < cuts.depth() && whole_layers % job.pipeline_shape().chunks() != 0,
           "training.recompute",
           "recomputes as many layers in each chunk. Use a multiple of pipeline x virtual_stages."},
          {recompute.per_op, "training.recompute",
           "has no per-op recomputation. Use {layers: 50%}, or a list of modules."},
          {training.offload[Offload::weights], "training.offload", "does not offload weights. Remove that."},
          {training.lora_rank > 0, "training.lora", "has no flags for LoRA. Set it in Megatron-Bridge."},
          {layout.sharding > Sharding::zero1 && layout.pipeline > 1, "parallelism.sharding",
           "shards gradients only through its FSDP, which may not take a pipeline. zero1 is safe.", false},
          {layout.sharding > Sharding::zero1 && layout.pipeline > 1, "parallelism.pipeline",
           "may not take one under its FSDP.", false},
          {splits_a_kv_head(job), "parallelism.tensor", "may need this to divide the key-value heads.",
           false},
      });
}

std::optional<Obstacle> titan_obstacle(const Job& job, const Heeds& heeds) {
  const Layout& layout = job.layout;
  const Training& training = job.training;
  const Recompute& recompute = training.recompute;
  const Cuts cuts = job.work().cuts();
  const std::string_view schedule = layout.pipeline > 1 ? layout.schedule->name : "1f1b";
  const int whole_layers = recompute.whole_layers(cuts.depth());
  const int every = whole_layers > 0 ? cuts.depth() / whole_layers : 1;
  return first_broken(
      heeds,
      {
          {schedule == "dualpipe", "parallelism.schedule", "has only the V-shaped DualPipe. Use 1f1b."},
          {schedule == "zero-bubble" && layout.virtual_stages == 1, "parallelism.schedule",
           "has zero-bubble only with virtual stages. Use 1f1b."},
          {layout.sharding == Sharding::zero1 && layout.copies(false) > 1, "parallelism.sharding",
           "has no zero1. Use zero3 or zero2."},
          {layout.sharding == Sharding::none && layout.copies(false) > 1 &&
               layout.replica_gpus() * layout.expert > 1,
           "parallelism.sharding",
           "leaves the model unsharded only under plain data parallelism. Use zero3 or zero2."},
          {!has_order(layout, Layout().order), "parallelism.order", "has only tp-cp-dp-pp. Use that."},
          {layout.context > 1 && layout.context_method == ContextMethod::all_to_all,
           "parallelism.context_method", "has only all-gather and ring. Use one of those."},
          {layout.expert_tensor > 1 && layout.expert_tensor != layout.tensor, "parallelism.expert_tensor",
           "needs this to be 1 or the tensor degree. Change it."},
          {layout.virtual_stages > 2 && !titan_layers_per_stage(job), "parallelism.virtual_stages",
           "has no number of layers a stage that gives this many. Change it."},
          {layout.virtual_stages > 1 &&
               job.micro_batches() % std::max(1, job.micro_batches() / layout.pipeline) != 0,
           "parallelism.virtual_stages",
           "interleaves only rounds of equal size. Make the micro-batches a multiple of the stages."},
          {job.micro_batches() < layout.pipeline, "parallelism.pipeline",
           "needs a micro-batch for each stage. Lower it."},
          {training.precision == Precision::fp16 || training.precision == Precision::fp4,
           "training.precision", "has only bf16 and fp8. Use one of those."},
          {(whole_layers == 0 && recompute != Recompute() && !recompute.per_op) ||
               (whole_layers > 0 &&
                Recompute{.share = 1.0 / every}.whole_layers(cuts.depth()) != whole_layers),
           "training.recompute", "recomputes every n-th layer, or per-op. Use one of those."},
          {layout.has_own_split, "parallelism.stage_layers",
           "is exported only with the most even split. Remove it."},
          {training.optimizer != Optimizer::adam, "training.optimizer", "has only adam. Use that."},
          {training.offload[Offload::activations] ||
               training.offload[Offload::weights] != training.offload[Offload::optimizer],
           "training.offload", "offloads only the optimizer and the weights together. Use both, or neither."},
          {training.lora_rank > 0, "training.lora", "has no LoRA. Remove it."},
          {splits_a_kv_head(job), "parallelism.tensor",
           "needs this to divide the key-value heads. Lower it."},
      });
}

std::optional<Obstacle> deepspeed_obstacle(const Job& job, const Heeds& heeds) {
  const Layout& layout = job.layout;
  const Training& training = job.training;
  constexpr const char* only_data = "has only data parallelism in its JSON. Set it to 1.";
  return first_broken(
      heeds, {
                 {layout.tensor > 1, "parallelism.tensor", only_data},
                 {layout.context > 1, "parallelism.context", only_data},
                 {layout.pipeline > 1, "parallelism.pipeline", only_data},
                 {layout.expert > 1, "parallelism.expert", only_data},
                 {layout.expert_tensor > 1, "parallelism.expert_tensor", only_data},
                 {layout.shard_group > 0 && layout.sharding != Sharding::zero3, "parallelism.shard_group",
                  "shards within a group only at zero3. Remove it."},
                 {is_quantized(training.precision), "training.precision",
                  "has only bf16 and fp16. Use one of those."},
                 {training.optimizer != Optimizer::adam, "training.optimizer",
                  "is exported only with adam. Use that."},
                 {training.offload[Offload::weights] && layout.sharding != Sharding::zero3,
                  "training.offload", "offloads weights only at zero3. Use that."},
                 {training.offload[Offload::optimizer] && layout.sharding == Sharding::none,
                  "training.offload", "offloads only a sharded optimizer. Set parallelism.sharding."},
             });
}

}  // namespace

std::optional<Obstacle> find_obstacle(Framework framework, const Job& job, const Heeds& heeds) {
  return std::array{megatron_obstacle, titan_obstacle, deepspeed_obstacle}[static_cast<int>(framework)](
      job, heeds);
}

Recompute partial_recompute(std::optional<Framework> framework, const Job& job) {
  if (framework == Framework::torchtitan) return {.per_op = true};
  if (framework == Framework::deepspeed) return Recompute::full();
  // Only unfused attention has scores to drop.
  Recompute some = job.training.software.attention_kernel == AttentionKernel::unfused ? Recompute::selective()
                                                                                      : Recompute::cheap();
  some.modules[Module::latent_up] = job.is_transformer() && job.model().latent_attention;
  if (framework && job.work().cuts().experts == 0) some.modules[Module::activation] = false;
  return some;
}

GradientPrecision default_gradients(std::optional<Framework> framework, const Training& training) {
  const bool widens = framework == Framework::torchtitan ||
                      (framework == Framework::megatron && training.precision != Precision::fp16);
  return widens ? GradientPrecision::fp32 : training.software.gradient_precision;
}

int titan_end_weight(const Job& job) {
  return job.work().cuts().layers % job.pipeline_shape().chunks() == 0 ? 0 : 1;
}

std::optional<int> titan_layers_per_stage(const Job& job) {
  const int units = job.work().cuts().layers + 2 * titan_end_weight(job);
  const int chunks = job.pipeline_shape().chunks();
  const int layers = ceil_div(units, chunks);
  return ceil_div(units, layers) == chunks ? std::optional(layers) : std::nullopt;
}

}  // namespace trainsim
