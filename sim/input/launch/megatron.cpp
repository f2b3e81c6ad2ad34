#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "models/limits.hpp"
#include "sim/input/launch/table.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

// How Megatron-LM runs a model, in its flags. The names are those of its log.

namespace trainsim {
namespace {

using Count = std::optional<std::int64_t>;

constexpr PerEnum<Module, std::string_view> megatron_modules{
    {"layernorm", "moe_act", "core_attn", "mla_up_proj", "mlp", "moe"}};

std::int64_t degree(Said& said, const char* name) {
  return std::clamp<std::int64_t>(said.count(name).value_or(1), 1, limits::gpus);
}

Count megatron_gpus(Said& said) {
  if (const Count all = said.count("world_size")) return all;
  return said.lists("nnodes") && said.lists("nproc_per_node")
             ? Count(degree(said, "nnodes") * degree(said, "nproc_per_node"))
             : std::nullopt;
}

Count megatron_replicas(Said& said) {
  if (!said.gpus) return std::nullopt;
  return *said.gpus / degree(said, "tensor_model_parallel_size") /
         degree(said, "pipeline_model_parallel_size") / degree(said, "context_parallel_size") /
         degree(said, "ds_sequence_parallel_size");
}

Count megatron_batch(Said& said) {
  const Count logged = said.count("logged_batch_size");
  if (const Count given = said.count("global_batch_size"); given || logged || !said.has_defaults())
    return given ? given : logged;
  const Count replicas = megatron_replicas(said);
  return replicas ? Count(*replicas * degree(said, "micro_batch_size")) : std::nullopt;
}

/// The layers of each chunk, if the file lays them out.
std::vector<int> laid_out(Said& said) {
  if (!said.word("pipeline_model_parallel_layout")) return {};
  const std::string text = said.text("pipeline_model_parallel_layout");
  const bool is_in_words = contains(text, "decoder");
  const std::string layout = is_in_words ? boost::replace_all_copy(text, "], [", "|")
                                         : with_repeats(said, "pipeline_model_parallel_layout");
  std::vector<int> counts;
  for (const std::string_view chunk : split(layout, '|'))
    counts.push_back(static_cast<int>(is_in_words
                                          ? std::ranges::count(chunk, 'r') + std::ranges::count(chunk, 'p')
                                          : std::ranges::count(chunk, 't') + std::ranges::count(chunk, 'm')));
  return counts;
}

Count megatron_virtual_stages(Said& said) {
  for (const char* name : {"virtual_pipeline_model_parallel_size", "num_virtual_stages_per_pipeline_rank"}) {
    if (const Count given = said.count(name)) return given;
  }
  const std::int64_t pipeline = degree(said, "pipeline_model_parallel_size");
  if (const std::vector<int> chunks = laid_out(said); !chunks.empty()) return std::ssize(chunks) / pipeline;
  if (said.count("num_layers_per_virtual_pipeline_stage") && said.layers) {
    const std::int64_t ends = (said.on("account_for_embedding_in_pipeline_split") ? 1 : 0) +
                              (said.on("account_for_loss_in_pipeline_split") ? 1 : 0);
    return (*said.layers + ends) / pipeline / degree(said, "num_layers_per_virtual_pipeline_stage");
  }
  return said.knows("virtual_pipeline_model_parallel_size") ? Count(1) : std::nullopt;
}

void write_chunks(Written& out) {
  const Model& model = out.job.model;
  const int chunks = out.job.pipeline_shape().chunks();
  const bool fills_evenly =
      model.prediction_layers == 0 && (model.layers % chunks == 0 || (model.layers + 2) % chunks == 0);
  if (chunks == 1) return;
  if (fills_evenly) {
    if (out.layout.virtual_stages > 1)
      out.set("num_virtual_stages_per_pipeline_rank", out.layout.virtual_stages);
    for (const char* name :
         {"account_for_embedding_in_pipeline_split", "account_for_loss_in_pipeline_split"}) {
      if (model.layers % chunks != 0) out.set(name, true);
    }
    return;
  }
  std::vector<std::string> parts;
  int placed = 0;
  for (const int count : split_layers(model.depth(), chunks, model.prediction_layers)) {
    std::string& part = parts.emplace_back();
    while (std::ssize(part) < count) part += placed++ < model.layers ? 't' : 'm';
  }
  out.set("pipeline_model_parallel_layout", fmt::format("E{}L", fmt::join(parts, "|")));
}

Found read_megatron_precision(Said& said) {
  if (said.on("fp4")) return "fp4";
  if (said.on("fp8") || said.on("fp8_hybrid") || said.on("fp8_e4m3")) return "fp8";
  if (said.on("bf16")) return "bf16";
  if (said.on("fp16")) return "fp16";
  return said.knows("bf16") && said.knows("fp16") ? Found("fp32") : std::nullopt;
}

void write_megatron_precision(Written& out) {
  const Precision precision = out.job.training.precision;
  out.set(precision == Precision::fp16 ? "fp16" : "bf16", true);
  if (precision == Precision::fp8) out.set("fp8_format", "hybrid");
  if (precision == Precision::fp4) out.set("fp4_format", "e2m1");
}

Found read_megatron_recompute(Said& said) {
  const bool is_old_full = said.on("checkpoint_activations") || said.on("deepspeed_activation_checkpointing");
  const Found granularity = is_old_full                        ? "full"
                            : said.on("recompute_activations") ? "selective"
                                                               : said.word("recompute_granularity", "none");
  if (granularity == "full" && said.word("recompute_method") == "block" && said.layers) {
    const double layers = 1.0 * degree(said, "recompute_num_layers") *
                          degree(said, "pipeline_model_parallel_size") *
                          megatron_virtual_stages(said).value_or(1);
    if (layers < static_cast<double>(*said.layers)) return fmt::format("{{layers: {:.0f}}}", layers);
  }
  Recompute some;
  const std::vector<std::string> listed =
      granularity == "selective" ? said.words("recompute_modules") : std::vector<std::string>();
  for (const Module module : all_of<Module>())
    some.modules[module] = std::ranges::count(listed, megatron_modules[module]) > 0;
  if (granularity != "full" && said.on("moe_layer_recompute")) some.modules[Module::experts] = true;
  return some != Recompute() ? some.in_words() : granularity;
}

void write_megatron_recompute(Written& out) {
  const Recompute& recompute = out.job.training.recompute;
  const int depth = out.job.model.depth();
  const int layers = recompute.whole_layers(depth);
  std::vector<std::string> modules;
  for (const Module module : all_of<Module>()) {
    if (recompute.modules[module]) modules.emplace_back(megatron_modules[module]);
  }
  if (layers == 0 && modules.empty()) return;
  out.set("recompute_granularity", layers > 0 ? "full" : "selective");
  if (layers == 0) return out.set("recompute_modules", modules);
  out.set("recompute_method", layers == depth ? "uniform" : "block");
  out.set("recompute_num_layers", layers == depth ? 1 : layers / out.job.pipeline_shape().chunks());
}

Found read_megatron_sharding(Said& said) {
  if (said.on("deepspeed") && said.count("zero_stage") > 0)
    return fmt::format("zero{}", *said.count("zero_stage"));
  if (said.on("use_torch_fsdp2"))
    return said.is_on("torch_fsdp2_reshard_after_forward", true) == false ? "zero2" : "zero3";
  if (said.on("use_megatron_fsdp") || said.on("use_custom_fsdp"))
    return choice_row("", "data_parallel_sharding_strategy",
                      {{"no_shard", "none"},
                       {"optim", "zero1"},
                       {"optim_grads", "zero2"},
                       {"optim_grads_params", "zero3"}},
                      "no_shard")
        .read(said);
  const std::optional<bool> is_sharded = said.is_on("use_distributed_optimizer");
  return is_sharded ? Found(*is_sharded ? "zero1" : "none") : std::nullopt;
}

void write_megatron_sharding(Written& out) {
  if (out.layout.sharding > Sharding::none) out.set("use_distributed_optimizer", true);
  if (out.layout.sharding <= Sharding::zero1) return;
  out.set("use_megatron_fsdp", true);
  out.set("data_parallel_sharding_strategy",
          out.layout.sharding == Sharding::zero2 ? "optim_grads" : "optim_grads_params");
  out.set("ckpt_format", "fsdp_dtensor");
}

Found read_megatron_gradients(Said& said) {
  if (said.on("accumulate_allreduce_grads_in_fp32")) return "fp32";
  const bool is_narrow = said.on("grad_reduce_in_bf16") || said.lists("accumulate_allreduce_grads_in_fp32");
  if (said.on("fp16") && (is_narrow || said.has_defaults())) return "fp16";
  return is_narrow ? Found("bf16") : said.has_defaults() ? Found("fp32") : std::nullopt;
}

void write_megatron_gradients(Written& out) {
  const GradientPrecision precision = out.software.gradient_precision;
  if (precision != GradientPrecision::fp16)
    out.set(
        precision == GradientPrecision::fp32 ? "accumulate_allreduce_grads_in_fp32" : "grad_reduce_in_bf16",
        true);
}

Found read_megatron_optimizer(Said& said) {
  const Found name = said.word("optimizer", "adam");
  if (!name || contains(*name, "muon")) return name ? Found("muon") : std::nullopt;
  const auto is_narrow = [&](const char* moment) { return contains(said.word(moment).value_or(""), "16"); };
  return said.on("use_precision_aware_optimizer") && is_narrow("exp_avg_dtype") &&
                 is_narrow("exp_avg_sq_dtype")
             ? "adam-bf16"
             : "adam";
}

void write_megatron_optimizer(Written& out) {
  const Training& training = out.job.training;
  if (training.optimizer == Optimizer::muon) out.set("optimizer", "muon");
  if (training.optimizer == Optimizer::adam_bf16 || training.offload[Offload::optimizer])
    out.set("use_precision_aware_optimizer", true);
  for (const char* moment : {"exp_avg_dtype", "exp_avg_sq_dtype"}) {
    if (training.optimizer == Optimizer::adam_bf16) out.set(moment, "bf16");
  }
}

Found read_megatron_offload(Said& said) {
  std::vector<const char*> parts;
  if (said.on("optimizer_cpu_offload") || said.on("cpu_optimizer")) parts.push_back("optimizer");
  if (2 * said.count("cpu_offloading_num_layers").value_or(0) > said.layers.value_or(0))
    parts.push_back("activations");
  return !parts.empty()                        ? Found(fmt::format("[{}]", fmt::join(parts, ", ")))
         : said.knows("optimizer_cpu_offload") ? Found("none")
                                               : std::nullopt;
}

void write_megatron_offload(Written& out) {
  if (out.job.training.offload[Offload::optimizer]) out.set("optimizer_cpu_offload", true);
  // It keeps the last layer's.
  if (out.job.training.offload[Offload::activations])
    out.set("cpu_offloading_num_layers", out.job.model.layers - 1);
}

Found read_megatron_graphs(Said& said) {
  const bool is_on =
      said.word("cuda_graph_impl") || said.on("enable_cuda_graph") || said.on("external_cuda_graph");
  if (!is_on) return said.knows("cuda_graph_impl") ? Found("false") : std::nullopt;
  std::set<std::string> regions;
  for (const std::string& scope : said.words("cuda_graph_scope")) {
    if (contains(scope, "full_iteration")) return "true";
    for (const auto& [theirs, ours] : {std::pair{"attn", "attention"},
                                       {"mlp", "mlp"},
                                       {"moe", "router"},
                                       {"moe", "experts"},
                                       {"moe_router", "router"}}) {
      if (split(scope, '.').back() == theirs) regions.insert(ours);
    }
  }
  return regions.empty() ? "layers" : fmt::format("[{}]", fmt::join(regions, ", "));
}

void write_megatron_graphs(Written& out) {
  const PerEnum<Region, bool>& captured = out.software.cuda_graphs;
  std::vector<std::string> scopes;
  for (const auto& [is_on, scope] :
       {std::pair{captured[Region::attention], "attn"},
        {captured[Region::mlp], "mlp"},
        {captured[Region::experts], "moe"},
        {captured[Region::router] && !captured[Region::experts], "moe_router"}}) {
    if (is_on) scopes.emplace_back(scope);
  }
  if (scopes.empty()) return;
  out.set("cuda_graph_impl", out.software.captures_step() ? "local" : "transformer_engine");
  out.set("cuda_graph_scope",
          out.software.captures_step() ? std::vector<std::string>{"full_iteration"} : scopes);
}

Found read_megatron_dispatcher(Said& said) {
  const Found type = said.word("moe_token_dispatcher_type", "allgather");
  return type == "flex" ? said.word("moe_flex_dispatcher_backend").value_or("deepep")
         : type         ? Found("all-to-all")
                        : std::nullopt;
}

void write_megatron_dispatcher(Written& out) {
  const bool is_plain = out.software.dispatcher == Dispatcher::all_to_all;
  out.set("moe_token_dispatcher_type", is_plain ? "alltoall" : "flex");
  if (!is_plain) out.set("moe_flex_dispatcher_backend", std::string(name_of(out.software.dispatcher)));
}

Found read_megatron_routing(Said& said) {
  if (said.on("moe_pad_expert_input_to_capacity")) return "padded";
  const std::optional<bool> is_forced = said.is_on("moe_router_force_load_balancing");
  return is_forced ? Found(*is_forced ? "balanced" : "learned") : std::nullopt;
}

void write_megatron_routing(Written& out) {
  if (out.job.training.expert_routing == ExpertRouting::balanced)
    out.set("moe_router_force_load_balancing", true);
  if (out.job.training.expert_routing != ExpertRouting::padded) return;
  out.set("moe_expert_capacity_factor", "1.0");
  out.set("moe_pad_expert_input_to_capacity", true);
}

Found read_attention_kernel(Said& said) {
  const std::string backend = said.word("attention_backend").value_or("");
  const bool has_flash =
      said.on("use_flash_attn") || said.on("use_flash_attn_v2") || said.on("use_flash_attn_v1");
  const bool lacks_engine = said.word("transformer_impl") == "local" ||
                            (said.is_dump() && said.has_defaults() && !said.lists("transformer_impl"));
  if (backend.ends_with("unfused") || backend.ends_with("local") || (lacks_engine && !has_flash))
    return "unfused";
  return lacks_engine || backend.ends_with("flash") ? Found("portable") : std::nullopt;
}

std::vector<Mapping> megatron_layout_rows() {
  const auto with_experts = [](const Mapping& row) {
    return only_if([](Said& said) { return said.count("num_experts") > 1 || !said.knows("num_experts"); },
                   [](const Written& out) { return out.job.model.moe.has_value(); }, row);
  };
  const auto with_tensor = [](const Mapping& row) {
    return only_if([](Said& said) { return degree(said, "tensor_model_parallel_size") > 1; },
                   [](const Written& out) { return out.layout.tensor > 1; }, row);
  };
  const auto with_fp8 = [](const Mapping& row) {
    return only_if([](Said& said) { return read_megatron_precision(said) == "fp8"; },
                   [](const Written& out) { return out.job.training.precision == Precision::fp8; }, row);
  };
  return {
      count_row("training.sequence_length", "seq_length"),
      {"training.global_batch", [](Said& said) { return found(megatron_batch(said)); },
       count_row("training.global_batch", "global_batch_size").write},
      count_row("training.micro_batch", "micro_batch_size"),
      {"training.steps",
       [](Said& said) {
         const Count samples = said.count("train_samples");
         const Count batch = megatron_batch(said);
         return found(samples && batch > 0 && *samples >= *batch ? Count(*samples / *batch)
                                                                 : said.count("train_iters"));
       },
       [](Written& out) {
         if (const Count steps = out.steps()) out.set("train_iters", *steps);
       }},
      {"training.precision", read_megatron_precision, write_megatron_precision},
      {"training.recompute", read_megatron_recompute, write_megatron_recompute},
      {"training.optimizer", read_megatron_optimizer, write_megatron_optimizer},
      {"training.offload", read_megatron_offload, write_megatron_offload},
      with_experts({"training.expert_routing", read_megatron_routing, write_megatron_routing}),

      count_row("parallelism.tensor", "tensor_model_parallel_size", 1),
      {"parallelism.context",
       [](Said& said) {
         return found(degree(said, "ds_sequence_parallel_size") > 1 ? said.count("ds_sequence_parallel_size")
                                                                    : said.count("context_parallel_size", 1));
       },
       count_row("parallelism.context", "context_parallel_size", 1).write},
      count_row("parallelism.pipeline", "pipeline_model_parallel_size", 1),
      {"parallelism.virtual_stages", [](Said& said) { return found(megatron_virtual_stages(said)); },
       write_chunks},
      with_experts(count_row("parallelism.expert", "expert_model_parallel_size", 1)),
      with_experts({"parallelism.expert_tensor",
                    [](Said& said) {
                      return found(said.count("expert_tensor_parallel_size",
                                              said.count("num_experts") > 1
                                                  ? Count(degree(said, "tensor_model_parallel_size"))
                                                  : std::nullopt));
                    },
                    count_row("parallelism.expert_tensor", "expert_tensor_parallel_size", 1).write}),
      {"parallelism.sharding", read_megatron_sharding, write_megatron_sharding},
      {"parallelism.shard_group",
       [](Said& said) {
         const Count replicas = megatron_replicas(said);
         const std::int64_t copies = degree(said, "num_distributed_optimizer_instances");
         return replicas && copies > 1 ? found(Count(*replicas / copies)) : std::nullopt;
       },
       [](Written& out) {
         if (out.layout.shard_group > 0)
           out.set("num_distributed_optimizer_instances", out.layout.data / out.layout.shard_group);
       }},
      only_if([](Said& said) { return degree(said, "context_parallel_size") > 1; },
              [](const Written& out) { return out.layout.context > 1; },
              choice_row("parallelism.context_method", "cp_comm_type",
                         {{"p2p", "ring"},
                          {"allgather", "all-gather"},
                          {"all_gather", "all-gather"},
                          {"a2a", "all-to-all"},
                          {"a2a+p2p", "ring"}},
                         "p2p")),
      {"parallelism.context_method",
       [](Said& said) {
         return degree(said, "ds_sequence_parallel_size") > 1 ? Found("all-to-all") : std::nullopt;
       }},
      {"parallelism.order",
       [](Said& said) { return said.on("use_tp_pp_dp_mapping") ? Found("tp-cp-pp-dp") : std::nullopt; },
       [](Written& out) {
         if (out.layout.pipeline > 1 && out.layout.stride(Axis::pipeline) < out.layout.stage_gpus())
           out.set("use_tp_pp_dp_mapping", true);
       }},

      {"training.software.gradient_precision", read_megatron_gradients, write_megatron_gradients},
      with_tensor(switch_row("training.software.sequence_parallel", "sequence_parallel")),
      with_tensor(switch_row("training.software.tensor_overlap", "tp_comm_overlap")),
      {"training.software.data_overlap",
       [](Said& said) {
         const std::optional<bool> reduces = said.is_on("overlap_grad_reduce");
         return said.on("overlap_param_gather") ? "true" : found(reduces);
       },
       [](Written& out) {
         if (out.software.data_overlap) out.set("overlap_grad_reduce", true);
         if (out.software.data_overlap && out.layout.sharding > Sharding::none)
           out.set("overlap_param_gather", true);
       }},
      only_if([](Said& said) { return megatron_virtual_stages(said) > 1; },
              [](const Written& out) { return out.layout.virtual_stages > 1; },
              {"training.software.pipeline_overlap",
               [](Said& said) { return found(said.is_on("overlap_p2p_comm", !said.is_dump())); },
               switch_row("training.software.pipeline_overlap", "overlap_p2p_comm", true).write}),
      {"training.software.cuda_graphs", read_megatron_graphs, write_megatron_graphs},
      {"training.software.attention_kernel", read_attention_kernel,
       [](Written& out) {
         if (out.software.attention_kernel != AttentionKernel::native)
           out.set("attention_backend",
                   out.software.attention_kernel == AttentionKernel::unfused ? "unfused" : "flash");
       }},
      {"training.software.fused_gradient_accumulation",
       [](Said& said) { return found(said.is_on("gradient_accumulation_fusion", std::nullopt)); },
       switch_row("training.software.fused_gradient_accumulation", "gradient_accumulation_fusion", true)
           .write},
      with_fp8(choice_row("training.software.fp8_recipe", "fp8_recipe",
                          {{"tensorwise", "tensorwise"},
                           {"delayed", "tensorwise"},
                           {"blockwise", "blockwise"},
                           {"mxfp8", "mxfp8"}},
                          "delayed")),
      with_fp8(switch_row("training.software.fp8_gather", "fp8_param_gather")),
      with_experts({"training.software.dispatcher", read_megatron_dispatcher, write_megatron_dispatcher}),
      with_experts({"training.software.expert_gemm",
                    [](Said& said) {
                      const std::optional<bool> is_grouped = said.is_on("moe_grouped_gemm");
                      return is_grouped ? Found(*is_grouped ? "grouped" : "separate") : std::nullopt;
                    },
                    [](Written& out) {
                      if (out.software.expert_gemm != ExpertGemm::separate) out.set("moe_grouped_gemm", true);
                    }}),
      with_experts(switch_row("training.software.fused_permute", "moe_permute_fusion")),
      with_experts(switch_row("training.software.expert_overlap", "overlap_moe_expert_parallel_comm")),

      {"checkpoint.interval",
       [](Said& said) {
         return said.count("save_interval") > 0 ? Found(said.text("save_interval") + " steps") : std::nullopt;
       },
       [](Written& out) {
         const auto& interval = out.scenario.checkpoint.tiers[Store::shared].interval;
         if (interval && interval->steps > 0)
           out.set("save_interval", static_cast<std::int64_t>(interval->steps));
       }},
      {"checkpoint.mode",
       [](Said& said) {
         const std::optional<bool> is_async = said.is_on("async_save");
         return is_async ? Found(*is_async ? "async" : "sync") : std::nullopt;
       },
       [](Written& out) {
         if (out.scenario.checkpoint.mode == SaveMode::async) out.set("async_save", true);
       }},
      {"recovery.collective_timeout",
       [](Said& said) {
         return said.count("distributed_timeout_minutes") > 0
                    ? Found(said.text("distributed_timeout_minutes") + "min")
                    : std::nullopt;
       }},
  };
}

std::vector<std::pair<std::string, std::string>> unmodelled_in_megatron(Said& said) {
  std::vector<std::pair<std::string, std::string>> settings;
  const auto add = [&](bool applies, const char* name, const char* what) {
    if (applies) settings.emplace_back(name, what);
  };
  for (const auto& [name, what] :
       {std::pair{"rampup_batch_size", "a batch that ramps up; the full batch is taken"},
        {"decoder_first_pipeline_num_layers", "a given pipeline split; the most even one is taken"},
        {"decoder_last_pipeline_num_layers", "a given pipeline split; the most even one is taken"},
        {"num_layers_in_first_pipeline_stage", "a given pipeline split; the most even one is taken"},
        {"num_layers_in_last_pipeline_stage", "a given pipeline split; the most even one is taken"},
        {"microbatch_group_size_per_vp_stage", "the size of the interleaving's rounds"},
        {"hybrid_override_pattern", "Mamba layers; describe them with --model"},
        {"hybrid_layer_pattern", "Mamba layers; describe them with --model"},
        {"experimental_attention_variant", "linear or sparse attention; describe it with --model"},
        {"heterogeneous_layers_config_path", "layers of several shapes"},
        {"reset_attention_mask", "masks between documents"},
        {"variable_seq_lengths", "sequences of several lengths"},
        {"first_last_layers_bf16", "layers kept in BF16"},
        {"fp8_dot_product_attention", "attention in FP8; see training.software.fp8_attention"},
        {"fp32_residual_connection", "a residual stream in FP32"},
        {"distribute_saved_activations", "saved activations split over the tensor ranks"},
        {"fine_grained_activation_offloading", "offloading of some modules' activations"},
        {"cpu_offloading_num_layers", "offloading of some layers' activations; all or none are taken"},
        {"defer_embedding_wgrad_compute", "a deferred gradient of the embedding"},
        {"delay_wgrad_compute", "deferred weight gradients"},
        {"deterministic_mode", "slower, deterministic kernels"},
        {"ddp_bucket_size", "the size of gradient buckets"},
        {"use_sharp", "reduction in switches; see platform.fabric.in_network_reduction"},
        {"nccl_ub", "NCCL's user buffers"},
        {"hierarchical_context_parallel_sizes", "context parallelism in two levels"},
        {"hybrid_context_parallel", "context parallelism that varies"},
        {"moe_router_group_topk", "group-limited routing, which sends a token to fewer nodes"},
        {"moe_shared_expert_overlap", "shared experts beside the dispatch"}})
    add(said.on(name), name, what);
  const bool has_experts = said.count("num_experts") > 1;
  const std::vector<int> chunks = laid_out(said);
  const int layers = std::accumulate(chunks.begin(), chunks.end(), 0);
  const auto more_losses =
      static_cast<int>(std::clamp<std::int64_t>(said.count("mtp_num_layers").value_or(0), 0, layers));
  add(!chunks.empty() && (layers + 2 < std::ssize(chunks) ||
                          chunks != split_layers(layers, static_cast<int>(chunks.size()), more_losses)),
      "pipeline_model_parallel_layout", "an explicit pipeline layout; the most even one is taken");
  add(has_experts && degree(said, "expert_model_parallel_size") > 1 &&
          said.word("moe_token_dispatcher_type", "allgather") == "allgather",
      "moe_token_dispatcher_type", "the all-gather dispatcher; all-to-all is taken");
  add(said.on("moe_expert_capacity_factor") && (!said.on("moe_pad_expert_input_to_capacity") ||
                                                plain_number(said.text("moe_expert_capacity_factor")) != 1),
      "moe_expert_capacity_factor", "a capacity that drops or pads tokens");
  add(read_megatron_sharding(said) != "none" &&
          said.on("overlap_grad_reduce") != said.on("overlap_param_gather"),
      "overlap_param_gather", "overlap of only gradients or only weights; both are taken to overlap");
  add(contains(said.text("cp_comm_type"), "a2a+p2p"), "cp_comm_type",
      "context parallelism in two levels; a ring is taken");
  add(said.word("optimizer") && !contains(*said.word("optimizer"), "adam") &&
          !contains(*said.word("optimizer"), "muon"),
      "optimizer", "another optimizer; Adam is taken");
  add(said.on("optimizer_cpu_offload") &&
          plain_number(said.text("optimizer_offload_fraction")).value_or(1) < 1,
      "optimizer_offload_fraction", "offloading of part of the optimizer; all is taken");
  add(said.word("recompute_method") == "uniform" && said.count("recompute_num_layers") > 1,
      "recompute_num_layers", "recomputation of several layers as one");
  add(contains(said.text("recompute_modules"), "shared_experts"), "recompute_modules",
      "recomputation of the shared experts alone");
  add(contains(said.word("main_grads_dtype").value_or(""), "16") && said.on("use_precision_aware_optimizer"),
      "main_grads_dtype", "the optimizer's gradients in BF16");
  return settings;
}

const char* megatron_software(Said& said) {
  if (said.on("deepspeed")) return "megatron-deepspeed-2022";
  return said.is_dump() && said.has_defaults() && !said.lists("transformer_impl") &&
                 !said.lists("use_flash_attn")
             ? "megatron-2022"
             : "megatron-2025";
}

}  // namespace

const Dialect& megatron_dialect() {
  static const Dialect dialect = [] {
    std::vector<Mapping> rows = megatron_model_rows();
    std::ranges::move(megatron_layout_rows(), std::back_inserter(rows));
    return Dialect{
        rows, megatron_gpus, megatron_software, unmodelled_in_megatron,
        R"((lr|min_lr|adam|log|logging|wandb|tensorboard|eval|exit|save|load|data|train_data|valid|test|tokenizer|vocab|merge|init|rotary|rope|mscale|)"
        R"(ckpt|dist_ckpt|master|node|rdzv|seed|split|clip_grad|weight_decay|norm|normalization|layernorm|loss|initial_loss|hysteresis|timing|mock|)"
        R"(num_workers|mmap|make_vocab|max_position|finetune|use_mcore|transformer_impl|distributed_backend|moe_aux|moe_z|mtp_loss|auto_detect|)"
        R"(bf16|fp16|account_for|use_distributed_optimizer|use_flash_attn|grad_reduce|enable_experimental|moe_router_(load|score|pre|bias|enable|topk|num_groups))(_\w*)?)"};
  }();
  return dialect;
}

}  // namespace trainsim
