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

std::optional<Obstacle> megatron_obstacle(const Job& job, const Heeds& heeds, Release /*release*/) {
  const Layout& layout = job.layout;
  const Training& training = job.training;
  const Recompute& recompute = training.recompute;
  const Cuts cuts = job.work().cuts();
  const int whole_layers = recompute.whole_layers(cuts.depth());
  const Software& software = training.software;
  const bool offloads_activations = training.offload[Offload::activations];
  const bool overlaps_experts = software.expert_overlap && layout.expert > 1;
  const int expert_replicas = layout.stage_gpus() / (layout.expert * layout.expert_tensor);
  const int positions = job.is_transformer() ? job.model().learned_positions : 0;
  const bool has_fsdp = layout.sharding > Sharding::zero1;
  const auto graphs = [&](Region region) {
    return software.cuda_graphs[region] && !software.captures_step();
  };
  const bool graphs_router = cuts.experts > 0 && graphs(Region::router);
  const bool graphs_mlp =
      (job.is_transformer() && job.model().has(Sublayer::mlp) && graphs(Region::mlp)) ||
      (cuts.experts > 0 && graphs(Region::experts) && training.expert_routing == ExpertRouting::padded);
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
           "not interleave."},
          {layout.context > 1 && !job.cuts_sequences_into(2 * layout.context), "parallelism.context",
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
          {positions > 0 && positions < training.sequence_length, "training.sequence_length",
           "needs a learned position for each token. Shorten it, or raise model.learned_positions."},
          {has_fsdp && training.optimizer == Optimizer::muon, "parallelism.sharding",
           "runs only Adam under its FSDP. Use zero1."},
          {layout.sharding == Sharding::none &&
               (training.optimizer == Optimizer::adam_bf16 || training.offload[Offload::optimizer]),
           "parallelism.sharding", "narrows or offloads only a sharded optimizer. Use zero1."},
          {training.optimizer == Optimizer::muon && training.offload[Offload::optimizer], "training.offload",
           "offloads only Adam. Remove that."},
          {offloads_activations && layout.pipeline > 1, "parallelism.pipeline",
           "offloads activations only without a pipeline. Set it to 1."},
          {offloads_activations && recompute != Recompute(), "training.recompute",
           "does not both offload and recompute activations. Choose one."},
          {layout.pipeline == 2 && layout.virtual_stages > 1 && !software.pipeline_overlap,
           "parallelism.virtual_stages",
           "interleaves two stages only if their sends overlap. Set it to 1, or turn on "
           "training.software.pipeline_overlap."},
          {layout.expert > 1 && training.expert_routing == ExpertRouting::padded &&
               software.dispatcher == Dispatcher::deepep,
           "training.software.dispatcher", "does not pad experts under DeepEP. Use all-to-all."},
          {overlaps_experts && layout.pipeline > 1 && layout.virtual_stages == 1,
           "parallelism.virtual_stages",
           "overlaps expert traffic in a pipeline only if it is interleaved. Raise it."},
          {overlaps_experts && (whole_layers > 0 || recompute.modules[Module::experts]), "training.recompute",
           "does not overlap the traffic of experts that it recomputes. Recompute other modules."},
          {overlaps_experts && cuts.depth() > cuts.layers + 1, "training.software.expert_overlap",
           "overlaps expert traffic with at most one prediction layer. Turn it off."},
          {whole_layers > 0 && (graphs(Region::attention) || graphs_router || graphs_mlp),
           "training.recompute",
           "recomputes whole layers only under a graph of the whole step. Recompute modules, or change "
           "training.software.cuda_graphs."},
          {recompute.modules[Module::experts] && graphs_router, "training.recompute",
           "does not recompute experts whose router is in a graph. Recompute other modules."},
          {overlaps_experts && graphs_mlp, "training.software.cuda_graphs",
           "overlaps expert traffic only with graphs of attention and the router. Use [attention, router]."},
          {cuts.experts > 0 && layout.tensor > 1 && !software.sequence_parallel, "parallelism.tensor",
           "splits a model with experts only with sequence parallelism. Turn on "
           "training.software.sequence_parallel."},
          {layout.pipeline > 1 && !has_order(layout, Layout().order) && cuts.experts > 0 &&
               expert_replicas != layout.data,
           "parallelism.expert",
           "needs as many replicas of the experts as of the rest, unless the pipeline comes last in "
           "parallelism.order."},
          {layout.shard_group > 0 && layout.shard_group < layout.data &&
               expert_replicas * layout.shard_group % layout.data != 0,
           "parallelism.shard_group",
           "needs each shard group to hold whole copies of the experts. Raise it."},
          {layout.shard_group > 0 && layout.shard_group < layout.data && layout.sharding == Sharding::none,
           "parallelism.shard_group", "has groups only for a sharded optimizer. Remove it."},
          {has_fsdp && layout.pipeline > 1, "parallelism.sharding",
           "shards gradients only through its FSDP, which may not take a pipeline. zero1 is safe.", false},
          {has_fsdp && layout.pipeline > 1, "parallelism.pipeline", "may not take one under its FSDP.",
           false},
          {splits_a_kv_head(job), "parallelism.tensor", "may need this to divide the key-value heads.",
           false},
      });
}

std::optional<Obstacle> titan_obstacle(const Job& job, const Heeds& heeds, Release release) {
  const Layout& layout = job.layout;
  const Training& training = job.training;
  const Recompute& recompute = training.recompute;
  const Cuts cuts = job.work().cuts();
  const std::string_view schedule = layout.pipeline > 1 ? layout.schedule->name : "1f1b";
  const int whole_layers = recompute.whole_layers(cuts.depth());
  const int every = whole_layers > 0 ? cuts.depth() / whole_layers : 1;
  const bool is_current = release != Release::toml;
  const bool is_old = release != Release::current;
  const int shards = layout.sharding == Sharding::none ? 1
                     : layout.shard_group > 0          ? layout.shard_group
                                                       : layout.data;
  const bool has_latent_attention = job.is_transformer() && job.model().latent_attention;
  const bool norms_queries = job.is_transformer() && job.model().qk_norm;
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
          {is_current && whole_layers > 0 && whole_layers < cuts.depth(), "training.recompute",
           "has recomputed only all layers or per-op since 0.2. Use one of those."},
          {is_current && layout.expert_tensor > 1, "parallelism.expert_tensor",
           "has not split an expert since 0.2. Set it to 1."},
          {release == Release::current && layout.context > 1 &&
               layout.context_method != ContextMethod::all_gather,
           "parallelism.context_method", "has had only all-gather since 0.2. Use that."},
          {release == Release::toml && norms_queries && layout.pipeline > 1, "parallelism.pipeline",
           "0.2 has no pipeline for its Qwen3. Set it to 1."},
          {is_old && has_latent_attention && layout.context > 1, "parallelism.context",
           "0.2 has no context parallelism for latent attention. Set it to 1."},
          {shards * layout.context * layout.tensor % (layout.expert * layout.expert_tensor) != 0,
           "parallelism.expert",
           "spreads experts only within a shard group. Lower it, or raise parallelism.shard_group."},
          {!job.cuts_sequences_into(2 * layout.tensor * layout.context) && layout.context > 1,
           "parallelism.context", "needs 2 x tensor x context to divide the sequence. Change one of them."},
          {release == Release::toml && training.sequence_length % (2 * layout.tensor * layout.context) != 0,
           "parallelism.tensor",
           "0.2 needs 2 x tensor x context to divide the sequence. Change one of them."},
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

std::optional<Obstacle> deepspeed_obstacle(const Job& job, const Heeds& heeds, Release /*release*/) {
  const Layout& layout = job.layout;
  const Training& training = job.training;
  constexpr const char* only_data = "has only data parallelism in its JSON. Set it to 1.";
  return first_broken(
      heeds,
      {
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
          {layout.sharding == Sharding::none &&
               training.software.gradient_precision == GradientPrecision::fp32,
           "parallelism.sharding",
           "keeps FP32 gradients only under ZeRO. Use zero1, or set training.software.gradient_precision."},
          {training.offload[Offload::weights] && layout.sharding != Sharding::zero3, "training.offload",
           "offloads weights only at zero3. Use that."},
          {training.offload[Offload::optimizer] && layout.sharding == Sharding::none, "training.offload",
           "offloads only a sharded optimizer. Set parallelism.sharding."},
      });
}

}  // namespace

std::optional<Obstacle> find_obstacle(Framework framework, const Job& job, const Heeds& heeds,
                                      Release release) {
  return std::array{megatron_obstacle, titan_obstacle, deepspeed_obstacle}[static_cast<int>(framework)](
      job, heeds, release);
}

std::vector<std::string> environment_for(Framework framework, const Job& job, const Gpu& gpu) {
  const Layout& layout = job.layout;
  // One queue keeps traffic ahead of the kernels that it overlaps. Blackwell has no need of that, and
  // Megatron's FSDP and its overlap of experts need several.
  const bool needs_one_queue = framework == Framework::megatron && layout.tensor * layout.context > 1 &&
                               gpu.fp4_flops == FlopRate() && layout.sharding <= Sharding::zero1 &&
                               !(layout.expert > 1 && job.training.software.expert_overlap);
  if (!needs_one_queue) return {};
  return {"CUDA_DEVICE_MAX_CONNECTIONS=1"};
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
