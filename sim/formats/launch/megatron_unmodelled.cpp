

#include "sim/formats/launch/megatron.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

// Megatron's flags that change speed or memory and have no key.

namespace trainsim::megatron {

Unmodelled unmodelled(Said& said) {
  Unmodelled settings;
  for (const auto& [name, what] :
       {std::pair{"rampup_batch_size", "a batch that ramps up; the full batch is taken"},
        {"microbatch_group_size_per_vp_stage", "the size of the interleaving's rounds"},
        {"peft", "adapters that are not of low rank; full training is taken"},
        {"lora_rank", "adapters beyond the attention's projections"},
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
        {"moe_shared_expert_overlap", "shared experts beside the dispatch"}})
    settings.add(said.on(name), name, what);
  settings.add(said.word("experimental_attention_variant").value_or("gated_delta_net") != "gated_delta_net" ||
                   contains(said.text("hybrid_layer_pattern"), "D"),
               "experimental_attention_variant", "sparse attention; full attention is taken");
  const bool has_experts = says_experts(said);
  settings.add(has_experts && degree(said, "expert_model_parallel_size") > 1 &&
                   said.word("moe_token_dispatcher_type", "allgather") == "allgather",
               "moe_token_dispatcher_type", "the all-gather dispatcher; all-to-all is taken");
  settings.add(
      said.on("moe_expert_capacity_factor") && (!said.on("moe_pad_expert_input_to_capacity") ||
                                                plain_number(said.text("moe_expert_capacity_factor")) != 1),
      "moe_expert_capacity_factor", "a capacity that drops or pads tokens");
  settings.add(
      read_sharding(said) != "none" && said.on("overlap_grad_reduce") != said.on("overlap_param_gather"),
      "overlap_param_gather", "overlap of only gradients or only weights; both are taken to overlap");
  settings.add(contains(said.text("cp_comm_type"), "a2a+p2p"), "cp_comm_type",
               "context parallelism in two levels; a ring is taken");
  settings.add(said.word("optimizer") && !contains(*said.word("optimizer"), "adam") &&
                   !contains(*said.word("optimizer"), "muon"),
               "optimizer", "another optimizer; Adam is taken");
  settings.add(said.on("optimizer_cpu_offload") &&
                   plain_number(said.text("optimizer_offload_fraction")).value_or(1) < 1,
               "optimizer_offload_fraction", "offloading of part of the optimizer; all is taken");
  settings.add(said.word("recompute_method") == "uniform" && said.count("recompute_num_layers") > 1,
               "recompute_num_layers", "recomputation of several layers as one");
  settings.add(contains(said.text("recompute_modules"), "shared_experts"), "recompute_modules",
               "recomputation of the shared experts alone");
  settings.add(
      contains(said.word("main_grads_dtype").value_or(""), "16") && said.on("use_precision_aware_optimizer"),
      "main_grads_dtype", "the optimizer's gradients in BF16");
  return settings;
}

}  // namespace trainsim::megatron
