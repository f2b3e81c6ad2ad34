#include "models/limits.hpp"
#include "sim/formats/launch/table.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

// Under the names of torchtitan 0.2.2. torchtitan_current.cpp has what has changed since.

namespace trainsim {
namespace {

/// Its name and flavour for each of our presets that it has.
constexpr std::array<std::array<const char*, 3>, 6> flavours{{{"llama3-8b", "llama3", "8B"},
                                                              {"llama3-70b", "llama3", "70B"},
                                                              {"llama3-405b", "llama3", "405B"},
                                                              {"deepseek-v3", "deepseek_v3", "671B"},
                                                              {"qwen3-30b-a3b", "qwen3", "30B-A3B"},
                                                              {"qwen3-235b-a22b", "qwen3", "235B-A22B"}}};

constexpr std::array titan_ends{"parallelism.pipeline_parallel_first_stage_less_layers",
                                "parallelism.pipeline_parallel_last_stage_less_layers"};

std::int64_t titan_degree(Said& said, const std::string& kind) {
  return std::clamp<std::int64_t>(said.count("parallelism." + kind + "_degree").value_or(1), 1, limits::gpus);
}

double titan_replica_gpus(Said& said) {
  return 1.0 * titan_degree(said, "tensor_parallel") * titan_degree(said, "context_parallel") *
         titan_degree(said, "pipeline_parallel");
}

std::optional<std::int64_t> titan_gpus(Said& said) {
  if (said.count("parallelism.data_parallel_shard_degree").value_or(-1) < 1) return launched_gpus(said);
  return std::min(1e15, titan_replica_gpus(said) * titan_degree(said, "data_parallel_shard") *
                            titan_degree(said, "data_parallel_replicate"));
}

std::optional<std::int64_t> titan_replicas(Said& said) {
  return said.gpus ? std::optional(static_cast<std::int64_t>(*said.gpus / titan_replica_gpus(said)))
                   : std::nullopt;
}

std::optional<std::int64_t> titan_shards(Said& said) {
  const auto replicas = titan_replicas(said);
  return replicas ? std::optional(*replicas / titan_degree(said, "data_parallel_replicate")) : std::nullopt;
}

Found read_flavour(Said& said) {
  const Found name = said.word("model.name");
  const Found flavour = said.word("model.flavor");
  for (const auto& [preset, their_name, their_flavour] : flavours) {
    if (name == their_name && flavour == lowercase(their_flavour)) return preset;
  }
  if (name && !said.layers)
    said.fail("model.name",
              fmt::format("with the flavor {} is not built into trainsim. Add --model with its config.json.",
                          in_quotes(said.text("model.flavor"))));
  return std::nullopt;
}

void write_flavour(Written& out) {
  for (const auto& [preset, name, flavour] : flavours) {
    if (out.job.work().name != preset) continue;
    out.set("model.name", name);
    out.set("model.flavor", flavour);
  }
}

void write_titan_batches(Written& out) {
  const Training& training = out.job.training;
  out.set("training.local_batch_size",
          out.layout.pipeline > 1 ? training.global_batch / out.layout.data : training.micro_batch);
  out.set("training.global_batch_size", training.global_batch);
  if (out.layout.pipeline > 1) out.set("parallelism.pipeline_parallel_microbatch_size", training.micro_batch);
}

Found read_titan_batch(Said& said) {
  if (said.count("training.global_batch_size") > 0) return found(said.count("training.global_batch_size"));
  const auto local = said.count("training.local_batch_size", 8);
  const auto replicas = titan_replicas(said);
  return local && replicas ? Found(fmt::format("{:.0f}", 1.0 * *local * *replicas)) : std::nullopt;
}

Found read_titan_sharding(Said& said) {
  if (titan_shards(said) == 1 && titan_degree(said, "context_parallel") == 1) return "none";
  const Found policy = said.word("parallelism.fsdp_reshard_after_forward", "default");
  const bool keeps_weights =
      policy == "never" || (policy != "always" && titan_degree(said, "pipeline_parallel") > 1);
  return policy || titan_degree(said, "data_parallel_shard") > 1 ? Found(keeps_weights ? "zero2" : "zero3")
                                                                 : std::nullopt;
}

void write_titan_sharding(Written& out) {
  const Layout& layout = out.layout;
  const int shards = layout.sharding == Sharding::none ? 1
                     : layout.shard_group > 0          ? layout.shard_group
                                                       : layout.data;
  out.set("parallelism.data_parallel_replicate_degree", layout.data / shards);
  out.set("parallelism.data_parallel_shard_degree", shards);
  // By default it reshards only where there is no pipeline.
  out.set("parallelism.fsdp_reshard_after_forward", layout.sharding == Sharding::zero2 ? "never"
                                                    : layout.pipeline > 1              ? "always"
                                                                                       : "default");
}

Found read_titan_stages(Said& said) {
  const Found schedule = said.word("parallelism.pipeline_parallel_schedule", "1f1b");
  const std::int64_t pipeline = titan_degree(said, "pipeline_parallel");
  const std::int64_t each = said.count("parallelism.pipeline_parallel_layers_per_stage").value_or(0);
  std::int64_t ends = 0;
  for (const char* name : titan_ends) ends += said.count(name).value_or(1);
  if (pipeline == 1 || schedule == "1f1b" || schedule == "gpipe") return "1";
  return !schedule                 ? Found()
         : each > 0 && said.layers ? std::to_string((*said.layers + ends + each - 1) / each / pipeline)
                                   : "2";
}

void write_titan_schedule(Written& out) {
  const std::string_view ours = out.layout.schedule->name;
  const bool is_interleaved = out.layout.virtual_stages > 1;
  out.set("parallelism.pipeline_parallel_schedule", ours == "zero-bubble" ? "InterleavedZeroBubble"
                                                    : ours == "gpipe"
                                                        ? (is_interleaved ? "LoopedBFS" : "GPipe")
                                                    : is_interleaved ? "Interleaved1F1B"
                                                                     : "1F1B");
  for (const char* name : titan_ends) out.set(name, titan_end_weight(out.job));
  if (out.layout.virtual_stages > 2)
    out.set("parallelism.pipeline_parallel_layers_per_stage", *titan_layers_per_stage(out.job));
}

Found read_titan_recompute(Said& said) {
  // Its "none" reads as absent.
  const Found mode = said.lists("activation_checkpoint.mode")
                         ? said.word("activation_checkpoint.mode").value_or("none")
                         : said.word("activation_checkpoint.mode", "selective");
  if (mode && !is_listed(*mode, "none full selective memory_budget"))
    said.fail("activation_checkpoint.mode",
              "is not known. " +
                  suggest(*mode, std::vector<std::string>{"none", "full", "selective", "memory_budget"}));
  if (mode != "selective") return mode == "memory_budget" ? "per-op" : mode;
  const Found option = said.word("activation_checkpoint.selective_ac_option", "2");
  if (!option || option == "op") return option ? Found("per-op") : std::nullopt;
  return Recompute{
      .share = 1.0 / std::max<std::int64_t>(*said.count("activation_checkpoint.selective_ac_option", 2), 1)}
      .in_words();
}

void write_titan_recompute(Written& out) {
  const Recompute& recompute = out.job.training.recompute;
  const int depth = out.job.model().depth();
  const int layers = recompute.whole_layers(depth);
  const bool is_partial = layers < depth && (layers > 0 || recompute.per_op);
  out.set("activation_checkpoint.mode", is_partial ? "selective" : layers > 0 ? "full" : "none");
  if (is_partial)
    out.set("activation_checkpoint.selective_ac_option", layers > 0 ? std::to_string(depth / layers) : "op");
}

std::string converters_in(Said& said) { return said.word("model.converters").value_or(""); }
bool says_eight_bits(Said& said) {
  return contains(converters_in(said), "float8") || contains(converters_in(said), "mx");
}
bool has_eight_bits(const Written& out) { return out.job.training.precision == Precision::fp8; }

Found read_compiled(Said& said) {
  if (said.lists("training.compile")) return found(said.is_on("training.compile"));
  const std::optional<bool> is_on = said.is_on("compile.enable");
  const bool has_model = contains(said.word("compile.components").value_or("model"), "model");
  return found(is_on ? std::optional(*is_on && has_model) : std::nullopt);
}

bool says_saves(Said& said) {
  return said.on("checkpoint.enable") || said.on("checkpoint.enable_checkpoint");
}

std::vector<Mapping> titan_rows() {
  const auto with_pipeline = [](const Mapping& row) {
    return only_if([](Said& said) { return titan_degree(said, "pipeline_parallel") > 1; },
                   [](const Written& out) { return out.layout.pipeline > 1; }, row);
  };
  const auto saves_in_steps = [](const Written& out) {
    const auto& interval = out.phase.checkpoint.stores[Store::shared].interval;
    return interval && interval->steps > 0;
  };
  return {
      {"model", read_flavour, write_flavour},
      count_row("training.sequence_length", "training.seq_len", 2048),
      {"training.global_batch", read_titan_batch, write_titan_batches},
      {"training.micro_batch",
       [](Said& said) {
         return found(titan_degree(said, "pipeline_parallel") > 1
                          ? said.count("parallelism.pipeline_parallel_microbatch_size", 1)
                          : said.count("training.local_batch_size", 8));
       }},
      {"training.steps", [](Said& said) { return found(said.count("training.steps", 10'000)); },
       [](Written& out) {
         if (const auto steps = out.steps()) out.set("training.steps", *steps);
       }},
      {"training.precision",
       [](Said& said) {
         return says_eight_bits(said)                                      ? Found("fp8")
                : said.word("training.mixed_precision_param") == "float32" ? Found("fp32")
                : said.has_defaults()                                      ? Found("bf16")
                                                                           : std::nullopt;
       },
       [](Written& out) {
         if (!has_eight_bits(out)) return;
         const std::string kind = out.software.fp8_recipe == Fp8Recipe::mxfp8 ? "mx" : "float8";
         std::vector<std::string> converters{"quantize.linear." + kind};
         if (out.job.model().moe) {
           converters.push_back("quantize.grouped_mm." + kind);
           out.set(converters.back() + ".fqns", std::vector<std::string>{"experts"});
         }
         out.set("model.converters", converters);
       }},
      {"training.recompute", read_titan_recompute, write_titan_recompute},
      {"training.offload",
       [](Said& said) {
         return said.on("training.enable_cpu_offload") ? Found("[optimizer, weights]") : std::nullopt;
       },
       [](Written& out) {
         if (out.job.training.offload[Offload::weights]) out.set("training.enable_cpu_offload", true);
       }},
      count_row("parallelism.tensor", "parallelism.tensor_parallel_degree", 1),
      count_row("parallelism.context", "parallelism.context_parallel_degree", 1),
      count_row("parallelism.pipeline", "parallelism.pipeline_parallel_degree", 1),
      count_row("parallelism.expert", "parallelism.expert_parallel_degree", 1),
      count_row("parallelism.expert_tensor", "parallelism.expert_tensor_parallel_degree", 1),
      {"parallelism.sharding", read_titan_sharding, write_titan_sharding},
      {"parallelism.shard_group",
       [](Said& said) {
         return titan_degree(said, "data_parallel_replicate") > 1 && read_titan_sharding(said) != "none"
                    ? found(titan_shards(said))
                    : std::nullopt;
       }},
      with_pipeline({"parallelism.schedule",
                     choice_row("", "parallelism.pipeline_parallel_schedule",
                                {{"1F1B", "1f1b"},
                                 {"Interleaved1F1B", "1f1b"},
                                 {"GPipe", "gpipe"},
                                 {"LoopedBFS", "gpipe"},
                                 {"InterleavedZeroBubble", "zero-bubble"},
                                 {"ZBVZeroBubble", "zero-bubble"},
                                 {"DualPipeV", "zero-bubble"}},
                                "1f1b")
                         .read,
                     write_titan_schedule}),
      {"parallelism.virtual_stages", read_titan_stages},
      only_if([](Said& said) { return titan_degree(said, "context_parallel") > 1; },
              [](const Written& out) { return out.layout.context > 1; },
              choice_row("parallelism.context_method", "parallelism.context_parallel_rotate_method",
                         {{"allgather", "all-gather"}, {"alltoall", "ring"}}, "allgather")),
      only_if([](Said& said) { return titan_degree(said, "tensor_parallel") > 1; },
              [](const Written& out) { return out.layout.tensor > 1 && out.software.compiled; },
              switch_row("training.software.tensor_overlap", "parallelism.enable_async_tensor_parallel")),
      only_if([](Said& said) { return titan_degree(said, "expert_parallel") > 1; },
              // Its Qwen3 has no other.
              [](const Written& out) {
                return out.layout.expert > 1 && out.job.model().latent_attention.has_value();
              },
              {"training.software.dispatcher",
               [](Said& said) {
                 const std::string backend =
                     said.word("parallelism.expert_parallel_comm_backend").value_or("standard");
                 return backend == "deepep" || backend == "hybridep" ? backend : "all-to-all";
               },
               [](Written& out) {
                 if (out.software.dispatcher == Dispatcher::deepep)
                   out.set("parallelism.expert_parallel_comm_backend", "deepep");
               }}),
      {"training.expert_routing",
       [](Said& said) { return said.on("debug.moe_force_load_balance") ? Found("balanced") : std::nullopt; },
       [](Written& out) {
         if (out.job.model().moe && out.job.training.expert_routing == ExpertRouting::balanced)
           out.set("debug.moe_force_load_balance", true);
       }},
      {"training.software.cuda_graphs",
       [](Said& said) {
         return said.is_on("training.disable_cuda_graphs", true) == false ? Found("true") : std::nullopt;
       }},
      {"training.software.sequence_parallel",
       [](Said& said) {
         return said.is_on("parallelism.enable_sequence_parallel", true) == false ? Found("false")
                                                                                  : std::nullopt;
       }},
      {"training.software.gradient_precision",
       [](Said& said) {
         return said.word("training.mixed_precision_reduce") == "bfloat16" ? "bf16" : "fp32";
       }},
      {"training.software.fp32_shards",
       [](Said& said) { return said.word("training.dtype") == "bfloat16" ? Found("false") : std::nullopt; },
       [](Written& out) {
         if (out.software.is_wholly_narrow()) out.set("training.dtype", "bfloat16");
       }},
      {"training.software.compiled", read_compiled,
       switch_row("training.software.compiled", "compile.enable").write},
      {"training.software.split_logits",
       [](Said& said) {
         return said.on("parallelism.disable_loss_parallel") ? Found("false") : std::nullopt;
       }},
      only_if(says_eight_bits, has_eight_bits,
              {"training.software.fp8_recipe",
               [](Said& said) { return contains(converters_in(said), "mx") ? "mxfp8" : "tensorwise"; }}),
      only_if(
          says_eight_bits, has_eight_bits,
          {"training.software.fp8_gather",
           [](Said& said) {
             return found(std::optional(said.on("quantize.linear.float8.enable_fsdp_float8_all_gather") ||
                                        said.on("float8.enable_fsdp_float8_all_gather")));
           },
           switch_row("training.software.fp8_gather", "quantize.linear.float8.enable_fsdp_float8_all_gather")
               .write}),
      only_if(says_saves, saves_in_steps,
              {"checkpoint.interval",
               [](Said& said) {
                 return fmt::format("{} steps", said.count("checkpoint.interval").value_or(500));
               },
               [](Written& out) {
                 out.set("checkpoint.enable", true);
                 out.set(
                     "checkpoint.interval",
                     static_cast<std::int64_t>(out.phase.checkpoint.stores[Store::shared].interval->steps));
               }}),
      {"checkpoint.interval",
       [](Said& said) { return said.has_defaults() && !says_saves(said) ? Found("never") : std::nullopt; }},
      choice_row("checkpoint.mode", "checkpoint.async_mode",
                 {{"disabled", "sync"}, {"async", "async"}, {"async_with_pinned_mem", "async"}}, "disabled"),
      {"recovery.collective_timeout",
       [](Said& said) {
         const auto seconds = said.count("comm.train_timeout_seconds", 100);
         return seconds ? Found(fmt::format("{}s", *seconds)) : std::nullopt;
       }},
  };
}

Unmodelled unmodelled_in_titan(Said& said) {
  Unmodelled settings;
  const bool has_pipeline = titan_degree(said, "pipeline_parallel") > 1;
  const Found mode = said.word("activation_checkpoint.mode");
  settings.add(mode == "memory_budget", "activation_checkpoint.mode",
               "recomputation to a budget; per-op is taken");
  settings.add(mode == "selective" && !read_titan_recompute(said), "activation_checkpoint.mode",
               "selective recomputation, of a kind that the log does not tell");
  settings.add(has_pipeline &&
                   contains(said.word("parallelism.pipeline_parallel_schedule").value_or(""), "v") &&
                   !contains(*said.word("parallelism.pipeline_parallel_schedule"), "interleaved"),
               "parallelism.pipeline_parallel_schedule", "a V-shaped schedule; zero-bubble is taken");
  settings.add(has_pipeline && titan_replicas(said) &&
                   said.count("training.global_batch_size") >
                       1.0 * said.count("training.local_batch_size").value_or(8) * *titan_replicas(said),
               "training.global_batch_size", "several fills of the pipeline in a step; one is taken");
  settings.add(says_eight_bits(said) &&
                   contains(said.word("quantize.linear.float8.recipe_name").value_or(""), "rowwise"),
               "quantize.linear.float8.recipe_name", "scales for each row; one a tensor is taken");
  settings.add(says_eight_bits(said) && titan_degree(said, "expert_parallel") > 1 &&
                   !contains(converters_in(said), "grouped_mm"),
               "model.converters", "experts that stay in BF16 beside FP8");
  settings.add(said.on("validation.enable"), "validation.enable", "validation; see training.evaluation");
  return settings;
}

}  // namespace

const Dialect& titan_dialect() {
  static const Dialect dialect{
      titan_rows(),
      titan_gpus,
      [](Said&) { return "fsdp-2024"; },
      unmodelled_in_titan,
      R"((job|profiling|profiler|dataloader|tokenizer|metrics|lr_scheduler|checkpoint|validation|comm|debug|memory_estimation|quantize|float8|mx|compile)\..*|)"
      R"(hf_assets_path|dump_folder|module|config|nnodes|nproc_per_node|(rdzv|master|node|local_ranks)_\w+|role|tee|optimizer\.(name|lr|eps|beta\d|weight_decay)|model\.(\w+_path|print\w+)|training\.(max_norm|dataset\w*|seed|gc_\w+))",
      under_the_names_of_toml};
  return dialect;
}

}  // namespace trainsim
