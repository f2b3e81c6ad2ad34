#include "sim/formats/launch/megatron.hpp"
#include "sim/text/text.hpp"

// What a step does, and how it is saved, in Megatron's flags.

namespace trainsim::megatron {
namespace {

constexpr PerEnum<Module, std::string_view> module_names{
    {"layernorm", "moe_act", "core_attn", "mla_up_proj", "mlp", "moe"}};

Count global_batch(Said& said) {
  const Count logged = said.count("logged_batch_size");
  if (const Count given = said.count("global_batch_size"); given || logged || !said.has_defaults())
    return given ? given : logged;
  const Count replicas = data_replicas(said);
  return replicas ? Count(*replicas * degree(said, "micro_batch_size")) : std::nullopt;
}

void write_precision(Written& out) {
  const Precision precision = out.job.training.precision;
  out.set(precision == Precision::fp16 ? "fp16" : "bf16", true);
  if (precision == Precision::fp8) out.set("fp8_format", "hybrid");
  if (precision == Precision::fp4) out.set("fp4_format", "e2m1");
}

Found read_recompute(Said& said) {
  const bool is_old_full = said.on("checkpoint_activations") || said.on("deepspeed_activation_checkpointing");
  const Found granularity = is_old_full                        ? "full"
                            : said.on("recompute_activations") ? "selective"
                                                               : said.word("recompute_granularity", "none");
  const auto in_a_chunk = degree(said, "recompute_num_layers");
  if (said.word("recompute_method") == "block" && granularity == "full" && said.layers) {
    const double layers =
        1.0 * in_a_chunk * degree(said, "pipeline_model_parallel_size") * virtual_stages(said).value_or(1);
    if (layers < static_cast<double>(*said.layers)) return fmt::format("{{layers: {:.0f}}}", layers);
  }
  Recompute some;
  const std::vector<std::string> listed =
      granularity == "selective" ? said.words("recompute_modules") : std::vector<std::string>();
  for (const Module module : all_of<Module>())
    some.modules[module] = std::ranges::count(listed, module_names[module]) > 0;
  if (granularity != "full" && said.on("moe_layer_recompute")) some.modules[Module::experts] = true;
  return some != Recompute() ? some.in_words() : granularity;
}

void write_recompute(Written& out) {
  const Recompute& recompute = out.job.training.recompute;
  const int depth = out.job.model().depth();
  const int layers = recompute.whole_layers(depth);
  std::vector<std::string> modules;
  for (const Module module : all_of<Module>()) {
    if (recompute.modules[module]) modules.emplace_back(module_names[module]);
  }
  if (layers == 0 && modules.empty()) return;
  out.set("recompute_granularity", layers > 0 ? "full" : "selective");
  if (layers == 0) return out.set("recompute_modules", modules);
  out.set("recompute_method", layers == depth ? "uniform" : "block");
  out.set("recompute_num_layers", layers == depth ? 1 : layers / out.job.pipeline_shape().chunks());
}

Found read_optimizer(Said& said) {
  const Found name = said.word("optimizer", "adam");
  if (!name || contains(*name, "muon")) return name ? Found("muon") : std::nullopt;
  const auto is_narrow = [&](const char* moment) { return contains(said.word(moment).value_or(""), "16"); };
  return said.on("use_precision_aware_optimizer") && is_narrow("exp_avg_dtype") &&
                 is_narrow("exp_avg_sq_dtype")
             ? "adam-bf16"
             : "adam";
}

void write_optimizer(Written& out) {
  const Training& training = out.job.training;
  if (training.optimizer == Optimizer::muon) out.set("optimizer", "muon");
  if (training.optimizer == Optimizer::adam_bf16 || training.offload[Offload::optimizer])
    out.set("use_precision_aware_optimizer", true);
  for (const char* moment : {"exp_avg_dtype", "exp_avg_sq_dtype"}) {
    if (training.optimizer == Optimizer::adam_bf16) out.set(moment, "bf16");
  }
}

Found read_offload(Said& said) {
  std::vector<const char*> parts;
  if (said.on("optimizer_cpu_offload") || said.on("cpu_optimizer")) parts.push_back("optimizer");
  if (2 * said.count("cpu_offloading_num_layers").value_or(0) > said.layers.value_or(0))
    parts.push_back("activations");
  return !parts.empty()                        ? Found(fmt::format("[{}]", fmt::join(parts, ", ")))
         : said.knows("optimizer_cpu_offload") ? Found("none")
                                               : std::nullopt;
}

void write_offload(Written& out) {
  if (out.job.training.offload[Offload::optimizer]) out.set("optimizer_cpu_offload", true);
  // It keeps the last layer's.
  if (out.job.training.offload[Offload::activations])
    out.set("cpu_offloading_num_layers", out.job.model().layers - 1);
}

Found read_routing(Said& said) {
  if (said.on("moe_pad_expert_input_to_capacity")) return "padded";
  const std::optional<bool> is_forced = said.is_on("moe_router_force_load_balancing");
  return is_forced ? Found(*is_forced ? "balanced" : "learned") : std::nullopt;
}

void write_routing(Written& out) {
  if (out.job.training.expert_routing == ExpertRouting::balanced)
    out.set("moe_router_force_load_balancing", true);
  if (out.job.training.expert_routing != ExpertRouting::padded) return;
  out.set("moe_expert_capacity_factor", "1.0");
  out.set("moe_pad_expert_input_to_capacity", true);
}

}  // namespace

Found read_precision(Said& said) {
  if (said.on("fp4")) return "fp4";
  if (said.on("fp8") || said.on("fp8_hybrid") || said.on("fp8_e4m3")) return "fp8";
  if (said.on("bf16")) return "bf16";
  if (said.on("fp16")) return "fp16";
  return said.knows("bf16") && said.knows("fp16") ? Found("fp32") : std::nullopt;
}

std::vector<Mapping> training_rows() {
  return {
      count_row("training.sequence_length", "seq_length"),
      {"training.global_batch", [](Said& said) { return found(global_batch(said)); },
       count_row("training.global_batch", "global_batch_size").write},
      count_row("training.micro_batch", "micro_batch_size"),
      {"training.steps",
       [](Said& said) {
         const Count samples = said.count("train_samples");
         const Count batch = global_batch(said);
         return found(samples && batch > 0 && *samples >= *batch ? Count(*samples / *batch)
                                                                 : said.count("train_iters"));
       },
       [](Written& out) {
         if (const Count steps = out.steps()) out.set("train_iters", *steps);
       }},
      {"training.lora.rank", [](Said& said) { return found(said.count("lora_rank")); }},
      {"training.precision", read_precision, write_precision},
      {"training.recompute", read_recompute, write_recompute},
      {"training.optimizer", read_optimizer, write_optimizer},
      {"training.offload", read_offload, write_offload},
      with_experts({"training.expert_routing", read_routing, write_routing}),
  };
}

std::vector<Mapping> checkpoint_rows() {
  return {
      {"checkpoint.interval",
       [](Said& said) {
         return said.count("save_interval") > 0 ? Found(said.text("save_interval") + " steps") : std::nullopt;
       },
       [](Written& out) {
         const auto& interval = out.phase.checkpoint.stores[Store::shared].interval;
         if (interval && interval->steps > 0)
           out.set("save_interval", static_cast<std::int64_t>(interval->steps));
       }},
      {"checkpoint.mode",
       [](Said& said) {
         const std::optional<bool> is_async = said.is_on("async_save");
         // Releases that have a persistent worker save in the background only with it.
         const bool has_worker = said.is_on("use_persistent_ckpt_worker", said.is_dump()) != false;
         return is_async ? Found(*is_async && has_worker ? "async" : "sync") : std::nullopt;
       },
       [](Written& out) {
         if (out.phase.checkpoint.mode != SaveMode::async) return;
         out.set("async_save", true);
         out.set("use_persistent_ckpt_worker", true);
       }},
      {"recovery.collective_timeout",
       [](Said& said) {
         return said.count("distributed_timeout_minutes") > 0
                    ? Found(said.text("distributed_timeout_minutes") + "min")
                    : std::nullopt;
       }},
  };
}

}  // namespace trainsim::megatron
