#include "sim/formats/launch/megatron.hpp"
#include "sim/text/text.hpp"

// Megatron's kernels and overlaps.

namespace trainsim::megatron {
namespace {

Found read_gradients(Said& said) {
  if (said.on("accumulate_allreduce_grads_in_fp32")) return "fp32";
  const bool is_narrow = said.on("grad_reduce_in_bf16") || said.lists("accumulate_allreduce_grads_in_fp32");
  if (said.on("fp16") && (is_narrow || said.has_defaults())) return "fp16";
  return is_narrow ? Found("bf16") : said.has_defaults() ? Found("fp32") : std::nullopt;
}

void write_gradients(Written& out) {
  const GradientPrecision precision = out.software.gradient_precision;
  if (precision != GradientPrecision::fp16)
    out.set(
        precision == GradientPrecision::fp32 ? "accumulate_allreduce_grads_in_fp32" : "grad_reduce_in_bf16",
        true);
}

Found read_graphs(Said& said) {
  const bool is_on =
      said.word("cuda_graph_impl") || said.on("enable_cuda_graph") || said.on("external_cuda_graph");
  if (!is_on) return said.knows("cuda_graph_impl") ? Found("false") : std::nullopt;
  if (said.word("cuda_graph_impl") == "full_iteration") return "true";
  std::set<std::string> regions;
  for (const std::string& scope :
       said.words(said.word("cuda_graph_modules") ? "cuda_graph_modules" : "cuda_graph_scope")) {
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

/// Megatron refuses a module that the model lacks, and captures whole experts only if they are padded.
void write_graphs(Written& out) {
  if (out.software.captures_step()) {
    out.set("cuda_graph_impl", "full_iteration");
    return out.set("check_for_nan_in_loss_and_grad", false);
  }
  const PerEnum<Region, bool>& captured = out.software.cuda_graphs;
  const Model& model = out.job.model();
  const bool has_experts = model.has(Sublayer::experts);
  const bool captures_experts =
      has_experts && captured[Region::experts] && out.job.training.expert_routing == ExpertRouting::padded;
  std::vector<std::string> modules;
  for (const auto& [is_on, module] :
       {std::pair{captured[Region::attention], "attn"},
        {captured[Region::mlp] && model.has(Sublayer::mlp), "mlp"},
        {captures_experts, "moe"},
        {has_experts && captured[Region::router] && !captures_experts, "moe_router"}}) {
    if (is_on) modules.emplace_back(module);
  }
  if (modules.empty()) return;
  out.set("cuda_graph_impl", "transformer_engine");
  out.set("cuda_graph_modules", modules);
}

Found read_dispatcher(Said& said) {
  const Found type = said.word("moe_token_dispatcher_type", "allgather");
  return type == "flex" ? said.word("moe_flex_dispatcher_backend").value_or("deepep")
         : type         ? Found("all-to-all")
                        : std::nullopt;
}

void write_dispatcher(Written& out) {
  const bool is_plain = out.software.dispatcher == Dispatcher::all_to_all || out.layout.expert == 1;
  out.set("moe_token_dispatcher_type", is_plain ? "alltoall" : "flex");
  if (!is_plain) out.set("moe_flex_dispatcher_backend", std::string(name_of(out.software.dispatcher)));
}

/// It needs a sharded Adam that stays on the GPU.
bool may_gather_fp8(const Written& out) {
  const Training& training = out.job.training;
  return training.precision == Precision::fp8 && out.layout.sharding > Sharding::none &&
         training.optimizer != Optimizer::muon && !training.offload[Offload::optimizer];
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

}  // namespace

const char* nearest_software(Said& said) {
  if (said.on("deepspeed")) return "megatron-deepspeed-2022";
  return said.is_dump() && said.has_defaults() && !said.lists("transformer_impl") &&
                 !said.lists("use_flash_attn")
             ? "megatron-2022"
             : "megatron-2025";
}

std::vector<Mapping> software_rows() {
  const auto with_tensor = [](const Mapping& row) {
    return only_if([](Said& said) { return degree(said, "tensor_model_parallel_size") > 1; },
                   [](const Written& out) { return out.layout.tensor > 1; }, row);
  };
  const auto with_fp8 = [](const Mapping& row) {
    return only_if([](Said& said) { return read_precision(said) == "fp8"; },
                   [](const Written& out) { return out.job.training.precision == Precision::fp8; }, row);
  };
  return {
      {"training.software.gradient_precision", read_gradients, write_gradients},
      with_tensor(switch_row("training.software.sequence_parallel", "sequence_parallel")),
      only_if([](Said& said) { return degree(said, "tensor_model_parallel_size") > 1; },
              [](const Written& out) { return out.layout.tensor > 1 && out.software.sequence_parallel; },
              switch_row("training.software.tensor_overlap", "tp_comm_overlap")),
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
      only_if([](Said& said) { return virtual_stages(said) > 1; },
              [](const Written& out) { return out.layout.virtual_stages > 1; },
              {"training.software.pipeline_overlap",
               [](Said& said) { return found(said.is_on("overlap_p2p_comm", !said.is_dump())); },
               switch_row("training.software.pipeline_overlap", "overlap_p2p_comm", true).write}),
      {"training.software.cuda_graphs", read_graphs, write_graphs},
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
      only_if([](Said& said) { return read_precision(said) == "fp8"; }, may_gather_fp8,
              switch_row("training.software.fp8_gather", "fp8_param_gather")),
      with_experts({"training.software.dispatcher", read_dispatcher, write_dispatcher}),
      with_experts({"training.software.expert_gemm",
                    [](Said& said) {
                      const std::optional<bool> is_grouped = said.is_on("moe_grouped_gemm");
                      return is_grouped ? Found(*is_grouped ? "grouped" : "separate") : std::nullopt;
                    },
                    [](Written& out) {
                      if (out.software.expert_gemm != ExpertGemm::separate) out.set("moe_grouped_gemm", true);
                    }}),
      with_experts(switch_row("training.software.fused_permute", "moe_permute_fusion")),
      only_if([](Said& said) { return says_experts(said) || !said.knows("num_experts"); },
              [](const Written& out) { return out.layout.expert > 1; },
              switch_row("training.software.expert_overlap", "overlap_moe_expert_parallel_comm")),
  };
}

}  // namespace trainsim::megatron
