#include "sim/keys/idleness.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

using idle::dense;
constexpr Idleness no_tensor{[](const Deployment& of) { return of.job.layout.tensor == 1; },
                             "parallelism.tensor is 1", true};
constexpr Idleness one_copy{[](const Deployment& of) { return of.job.layout.copies(false) == 1; },
                            "there is one data-parallel replica", true};
constexpr Idleness no_pipeline{[](const Deployment& of) { return of.job.layout.pipeline == 1; },
                               "parallelism.pipeline is 1", true};
constexpr Idleness sends_block{[](const Deployment& of) {
                                 return of.job.training.software.pipeline_overlap && !of.job.overlaps_sends();
                               },
                               "1f1b cannot overlap its sends without virtual stages", true};
constexpr Idleness one_micro_batch{[](const Deployment& of) { return of.job.micro_batches() == 1; },
                                   "with one micro-batch there is nothing to overlap with", true};
constexpr Idleness in_zero3{[](const Deployment& of) { return of.job.layout.sharding == Sharding::zero3; },
                            "zero3 always moves one layer at a time", true};
constexpr Idleness not_fp8{[](const Deployment& of) { return of.job.training.precision != Precision::fp8; },
                           "training.precision is not fp8"};
constexpr Idleness not_quantized{
    [](const Deployment& of) { return !is_quantized(of.job.training.precision); },
    "training.precision is not fp8"};
constexpr Idleness in_one_graph{[](const Deployment& of) { return of.job.training.software.captures_step(); },
                                "a CUDA graph holds the whole step"};
constexpr Idleness compiled{[](const Deployment& of) { return of.job.training.software.compiled; },
                            "compiling fuses them anyway"};

constexpr Idleness no_engines{[](const Deployment& of) { return of.job.reinforcement() == nullptr; },
                              "the job has no training.rl"};
constexpr Idleness no_graph{[](const Deployment& of) { return !of.job.work().reads_anywhere(); },
                            "the model is no graph network"};
constexpr Idleness not_modulated{[](const Deployment& of) {
                                   const auto* work = std::get_if<Diffusion>(&of.job.workload);
                                   return work == nullptr || std::holds_alternative<UNet>(work->net);
                                 },
                                 "the model is no diffusion transformer"};
constexpr Idleness of_tokens{
    [](const Deployment& of) { return of.job.work().has_tokens() || of.job.work().is_measured(); },
    "the model is neither a diffusion model nor a graph network"};

PerEnum<Region, bool> parse_graphs(std::string_view text) {
  PerEnum<Region, bool> captured;
  if (canonical(text) == "layers") {
    captured.values.fill(true);
    captured[Region::ends] = false;
    return captured;
  }
  try {
    captured.values.fill(parse_flag(text));
    return captured;
  } catch (const BadValue&) {
    captured = some_of<Region>(text);
  }
  if (captured[Region::ends]) throw BadValue("the ends are captured only with the whole step. Write true.");
  return captured;
}

Key switch_key(std::string_view name, bool& member, std::string_view help) {
  return {name, member, parse_flag, required("true"), help};
}

template <class Enum>
Key choice_key(std::string_view name, Enum& member, std::string_view help) {
  return {name, member, one_of<Enum>, required(name_of(Enum())), help};
}

Key factor_key(std::string_view name, double& member, const char* least, const char* most,
               std::string_view help) {
  return {name, member, between(parse_number, least, most), required("1"), help};
}

Key overhead_key(std::string_view name, Seconds& member, std::string_view help) {
  return Key(name, member, between(parse_duration, "0", "1h"), required("30us"), help).in("us", microsecond);
}

}  // namespace

Keys software_keys(Software& of) {
  return {
      Key("framework", of.framework,
          offering(word_or<Framework>("any", one_of<Framework>),
                   {"megatron", "torchtitan", "deepspeed", "any"}, true),
          required("megatron"),
          "`auto` and `search` try only layouts that this framework accepts: `megatron`, `torchtitan`, "
          "`deepspeed` or `any`"),
      switch_key("sequence_parallel", of.sequence_parallel,
                 "Whether the norms are split over the tensor-parallel GPUs too")
          .idle_if({no_tensor}),
      switch_key("tensor_overlap", of.tensor_overlap,
                 "Whether tensor-parallel traffic runs beside the matrix multiplications")
          .idle_if({no_tensor}),
      switch_key("data_overlap", of.data_overlap, "Whether data-parallel traffic runs beside compute")
          .idle_if({one_copy}),
      choice_key("data_unit", of.data_unit,
                 "What one data-parallel collective carries: a `bucket` that grows with the ranks, as in "
                 "Megatron, or a `layer`, as in FSDP")
          .idle_if({one_copy, in_zero3}),
      Key("single_rail", of.single_rail, offering(some_of<Sharding>, {"none", "zero1", "zero2", "zero3"}),
          required("none"),
          "A list of the shardings under which a data-parallel group drives only one NIC of each node")
          .idle_if({one_copy})
          .listed(),
      switch_key("pipeline_overlap", of.pipeline_overlap,
                 "Whether a pipeline stage goes on without waiting for its own sends. `1f1b` needs virtual "
                 "stages for this")
          .idle_if({no_pipeline, sends_block}),
      switch_key("expert_overlap", of.expert_overlap,
                 "Whether expert traffic runs beside another micro-batch's kernels")
          .idle_if({dense, idle::experts_whole, one_micro_batch}),
      choice_key("dispatcher", of.dispatcher,
                 "How tokens reach their experts: `all-to-all`, or `deepep` or `hybridep`, which send a "
                 "token only once to each GPU or NVLink domain")
          .idle_if({dense}),
      choice_key("expert_gemm", of.expert_gemm,
                 "How the experts' matrices are multiplied: `separate` (a kernel for each expert), "
                 "`grouped`, or `fused` (with the activation, and with no wait for the host)")
          .idle_if({dense}),
      switch_key("fused_permute", of.fused_permute,
                 "Whether a single kernel sorts the tokens by their experts")
          .idle_if({dense, compiled}),
      Key("cuda_graphs", of.cuda_graphs,
          offering(parse_graphs, {"true", "layers", "false", "attention", "mlp", "router", "experts"}),
          required("false"),
          "What runs as CUDA graphs, which saves kernel launches: `true` (the whole step), `layers`, "
          "`false`, or a list of `attention`, `mlp`, `router` and `experts`")
          .listed(),
      switch_key("fused_kernels", of.fused_kernels,
                 "Whether each norm, rotation and activation is a single kernel")
          .idle_if({compiled}),
      switch_key("fused_norm", of.fused_norm,
                 "Whether a norm is a single kernel even without `fused_kernels`, as PyTorch's own is")
          .idle_if({compiled}),
      switch_key("compiled", of.compiled,
                 "Whether `torch.compile` fuses the norms, rotations, activations, the sorting of tokens and "
                 "the loss"),
      choice_key("fp8_recipe", of.fp8_recipe,
                 "How FP8 values are scaled: `tensorwise`, `blockwise` or `mxfp8`")
          .idle_if({not_fp8}),
      switch_key("fp8_attention", of.fp8_attention,
                 "Whether attention runs in FP8 too, which is assumed to make it 1.25 times as fast")
          .idle_if({not_quantized}),
      switch_key("fp8_gather", of.fp8_gather,
                 "Whether sharded weights are gathered in FP8 when the job trains in FP8")
          .idle_if({not_quantized}),
      switch_key("fused_gradient_accumulation", of.fused_gradient_accumulation,
                 "Whether the kernel that computes a gradient also adds it to the sum"),
      switch_key("fp32_shards", of.fp32_shards,
                 "Whether the optimizer works on FP32 shards of the weights and gradients. Under `zero3` "
                 "they are the only copy, as in FSDP"),
      switch_key("master_weights", of.master_weights,
                 "Whether the optimizer keeps an FP32 copy of the weights. With neither this nor "
                 "`fp32_shards`, training is wholly in BF16"),
      switch_key("split_logits", of.split_logits,
                 "Whether each tensor-parallel GPU holds only its own part of the logits")
          .idle_if({no_tensor}),
      switch_key("lean_loop", of.lean_loop,
                 "Whether diffusion and graph models run in a loop of their own, whose step is one CUDA "
                 "graph with no logging")
          .idle_if({of_tokens}),
      choice_key("gradient_precision", of.gradient_precision,
                 "The number format in which gradients are summed and exchanged: `bf16`, `fp16` or `fp32`"),
      choice_key("attention_kernel", of.attention_kernel,
                 "The kernel for attention: `unfused`, `portable` (FlashAttention-2 and its kin), `native` "
                 "(cuDNN or FlashAttention-3) or `sdpa` (PyTorch's choice for the GPU)"),
      factor_key("gemm_efficiency", of.gemm_efficiency, "0.01", "2",
                 "The speed of matrix multiplications, as a share of what the GPU sustains when it runs them "
                 "without a pause")
          .fitted({0.7, 1.2, 1, 0.05}),
      factor_key("grouped_efficiency", of.grouped_efficiency, "0.01", "2",
                 "The speed of the experts' matrix multiplications, unless they are fused, as a share of "
                 "that of dense ones")
          .idle_if({dense})
          .fitted({0.5, 1, 0.9, 0.08}),
      factor_key("block_scaling_efficiency", of.block_scaling_efficiency, "0.01", "2",
                 "The speed of matrix multiplications with a scale for each block, as a share of that with "
                 "one scale for each tensor")
          .idle_if({not_quantized})
          .fitted({0.6, 1, 0.9, 0.06}),
      factor_key("attention_efficiency", of.attention_efficiency, "0.01", "2",
                 "The speed of attention, as a share of what the GPU reaches in a benchmark")
          .fitted({0.3, 1.25, 0.9, 0.2}),
      factor_key("memory_passes", of.memory_passes, "0", "100",
                 "The memory traffic of element-wise kernels, as a multiple of the least possible")
          .fitted({1, 5, 1.4, 0.3}),
      factor_key("routing_passes", of.routing_passes, "0", "100",
                 "The memory traffic of sorting tokens by their experts, as a multiple of the least possible")
          .idle_if({dense})
          .fitted({1, 8, 2, 1}),
      factor_key("routing_imbalance", of.routing_imbalance, "1", "100",
                 "The busiest GPU's tokens divided by the mean, under learned routing")
          .idle_if({dense})
          .fitted({1, 2, 1.3, 0.2}),
      factor_key("collective_efficiency", of.collective_efficiency, "0.01", "1",
                 "The bandwidth of collectives in training, as a share of that in nccl-tests")
          .fitted({0.3, 1, 0.88, 0.1}),
      factor_key("data_efficiency", of.data_efficiency, "0.01", "1",
                 "The bandwidth of data-parallel traffic between NVLink domains, as a share of that of other "
                 "collectives")
          .idle_if({one_copy})
          .fitted({0.45, 1, 0.85, 0.2}),
      factor_key("all_to_all_efficiency", of.all_to_all_efficiency, "0.01", "2",
                 "The share of the bandwidth between NVLink domains that the `all-to-all` dispatcher reaches")
          .idle_if({dense})
          .fitted({0.2, 1.1, 0.8, 0.2}),
      factor_key("deepep_efficiency", of.deepep_efficiency, "0.01", "2",
                 "The share of the bandwidth between NVLink domains that the `deepep` dispatcher reaches")
          .idle_if({dense})
          .fitted({0.2, 1.1, 0.7, 0.2}),
      factor_key("hybridep_efficiency", of.hybridep_efficiency, "0.01", "2",
                 "The share of the bandwidth between NVLink domains that the `hybridep` dispatcher reaches")
          .idle_if({dense})
          .fitted({0.6, 1.1, 0.92, 0.05}),
      factor_key("overlap_share", of.overlap_share, "0", "1",
                 "The part of a transfer that can run beside the kernels that are meant to hide it")
          .fitted({0.2, 1, 0.75, 0.15}),
      factor_key("pairing_share", of.pairing_share, "0", "1",
                 "The share of expert traffic that can hide behind another micro-batch's kernels, as a "
                 "multiple of `overlap_share`")
          .idle_if({dense})
          .fitted({0.2, 1, 0.75, 0.2}),
      factor_key("overlap_slowdown", of.overlap_slowdown, "0", "1",
                 "The seconds of compute that are lost to each second of traffic that runs beside it")
          .fitted({0.02, 0.7, 0.15, 0.12}),
      overhead_key("launch_overhead", of.launch_overhead, "The time that the host takes to launch one kernel")
          .idle_if({in_one_graph})
          .fitted({5, 200, 40, 25}),
      overhead_key("expert_overhead", of.expert_overhead,
                   "The time that the host takes for each expert of a grouped matrix multiplication")
          .idle_if({dense, in_one_graph})
          .fitted({1, 80, 10, 8}),
      overhead_key("routing_overhead", of.routing_overhead,
                   "The time that the host takes once it has an expert layer's token counts, or 0 if it does "
                   "not wait for them")
          .idle_if({dense, in_one_graph})
          .fitted({20, 4000, 400, 400}),
      overhead_key("batch_overhead", of.batch_overhead,
                   "The time that the host takes for each micro-batch, besides its launches")
          .in("ms", 1e-3)
          .fitted({0, 80, 2, 8}),
      overhead_key("step_overhead", of.step_overhead,
                   "The time for loading data and logging, once in each step")
          .in("ms", 1e-3)
          .fitted({0.5, 100, 10, 8}),
      overhead_key("step_jitter", of.step_jitter,
                   "How late one rank is in a step, on average, from garbage collection and the like. All "
                   "the ranks wait for the latest")
          .in("ms", 1e-3)
          .fitted({0, 40, 3, 4}),
      overhead_key("lean_jitter", of.lean_jitter,
                   "How late one rank is in a step of a `lean_loop`, on average")
          .in("ms", 1e-3)
          .idle_if({of_tokens})
          .fitted({0, 5, 1, 1}),
      factor_key("modulation_passes", of.modulation_passes, "0", "100",
                 "The element-wise traffic of a diffusion transformer, over that of a decoder, whose kernels "
                 "are fused further")
          .idle_if({not_modulated})
          .fitted({1, 5, 2, 1}),
      factor_key("sampling_bytes", of.sampling_bytes, "0", "1e9",
                 "The memory traffic that drawing one neighbour in a graph is worth")
          .idle_if({no_graph})
          .fitted({0, 40000, 8000, 8000}),
      overhead_key("sampling_overhead", of.sampling_overhead,
                   "The time that each hop of drawing neighbours takes, whatever its size")
          .in("ms", 1e-3)
          .idle_if({no_graph})
          .fitted({0, 15, 3, 3}),
      factor_key("gather_efficiency", of.gather_efficiency, "0.01", "1",
                 "The share of a link's bandwidth that fetching scattered features reaches")
          .idle_if({no_graph})
          .fitted({0.4, 1, 0.8, 0.15}),
      factor_key("decode_efficiency", of.decode_efficiency, "0.01", "2",
                 "The speed of an engine's GEMMs and attention, against the GPU's own figures")
          .idle_if({no_engines})
          .fitted({0.6, 1.4, 1, 0.15}),
      factor_key("decode_expert_efficiency", of.decode_expert_efficiency, "0.01", "2",
                 "The speed of an engine's expert GEMMs, as a share of the speed of its dense GEMMs")
          .idle_if({no_engines, dense})
          .fitted({0.3, 1.1, 0.8, 0.2}),
      factor_key("decode_collective_share", of.decode_collective_share, "0", "10",
                 "The latency of an engine's collectives inside an NVLink domain, over NCCL's")
          .idle_if({no_engines})
          .fitted({0.1, 1.5, 0.7, 0.3}),
      overhead_key("decode_kernel_overhead", of.decode_kernel_overhead,
                   "The gap that an engine leaves after each kernel")
          .idle_if({no_engines})
          .fitted({0, 8, 1, 2}),
      overhead_key("decode_overhead", of.decode_overhead, "The host time for each pass of an engine")
          .idle_if({no_engines})
          .fitted({0, 3000, 500, 500}),
      overhead_key(
          "decode_node_overhead", of.decode_node_overhead,
          "The time that an engine on several nodes adds to each pass, to keep their processes in step")
          .in("ms", 1e-3)
          .idle_if({no_engines})
          .fitted({0, 30, 5, 5}),
      overhead_key("response_overhead", of.response_overhead,
                   "The host time for each response in each pass of an engine")
          .idle_if({no_engines})
          .fitted({0, 150, 40, 25}),
      factor_key("rl_trainer_efficiency", of.rl_trainer_efficiency, "0.01", "2",
                 "The trainer's speed in reinforcement learning, against the same passes in pretraining")
          .idle_if({no_engines})
          .fitted({0.4, 1.05, 0.8, 0.15}),
      overhead_key("rl_micro_batch_overhead", of.rl_micro_batch_overhead,
                   "The time to pack one micro-batch of responses and take its log-probabilities")
          .in("ms", 1e-3)
          .idle_if({no_engines})
          .fitted({0, 200, 20, 30}),
      overhead_key("rl_cycle_overhead", of.rl_cycle_overhead,
                   "The time for rewards, advantages and logging in each cycle")
          .in("s", 1.0)
          .idle_if({no_engines})
          .fitted({0, 15, 3, 3}),
      factor_key(
          "swap_efficiency", of.swap_efficiency, "0.01", "1",
          "The share of the host link's bandwidth at which a trainer puts its state away and fetches it")
          .idle_if({no_engines})
          .fitted({0.03, 1, 0.3, 0.2}),
      overhead_key("sync_overhead", of.sync_overhead,
                   "The time to pause the engines for new weights and to resume them")
          .in("s", 1.0)
          .idle_if({no_engines})
          .fitted({0, 10, 2, 2}),
      rate_key("sync_rate", of.sync_rate, required("30GB/s"),
               "The rate at which new weights are gathered, converted and loaded, besides their time on the "
               "fabric")
          .idle_if({no_engines}),
      factor_key("logit_bytes", of.logit_bytes, "0", "100",
                 "The bytes that are held for each logit while the loss is computed")
          .fitted({3, 32, 10, 6}),
      factor_key("gradient_buffer_bytes", of.gradient_buffer_bytes, "0", "100",
                 "The bytes of extra copies that are held for each gradient that is not sharded")
          .fitted({0, 8, 2, 2}),
      factor_key("allocator_slack", of.allocator_slack, "0", "10",
                 "The gaps in the memory allocator's cache, as a share of the activations")
          .fitted({0, 1, 0.15, 0.2}),
  };
}

}  // namespace trainsim
