#include "sim/formats/launch/table.hpp"
#include "sim/text/text.hpp"

// DeepSpeed's JSON, which has no model and no sequence length.

namespace trainsim {
namespace {

/// Any two of the three sizes give the third, and one alone means no accumulation.
struct Batches {
  std::optional<std::int64_t> global, micro;

  explicit Batches(Said& said)
      : global(said.count("train_batch_size")), micro(said.count("train_micro_batch_size_per_gpu")) {
    const std::optional<std::int64_t> rounds = said.count("gradient_accumulation_steps", 1);
    const std::optional<std::int64_t> replicas = said.replicas;
    if (!replicas || rounds <= 0) return;
    const double per_micro = 1.0 * *replicas * *rounds;
    if (!global && micro) global = std::clamp(*micro * per_micro, 0.0, 1e15);
    if (global && !micro) micro = *global / per_micro;
    if (global && said.count("gradient_accumulation_steps") && *micro * per_micro != *global)
      said.fail(
          "train_batch_size",
          fmt::format("is not the micro-batch x the accumulation x {} replicas. Check --gpus.", *replicas));
  }
};

/// All three sizes together tell the number of GPUs.
std::optional<std::int64_t> gpus_of_batches(Said& said) {
  const auto global = said.count("train_batch_size");
  const auto micro = said.count("train_micro_batch_size_per_gpu");
  const auto rounds = said.count("gradient_accumulation_steps");
  if (!(global > 0 && micro > 0 && rounds > 0) || *global % *micro != 0 || *global / *micro % *rounds != 0)
    return std::nullopt;
  return *global / *micro / *rounds;
}

Found read_deepspeed_precision(Said& said) {
  if (said.on("bf16.enabled") || said.on("bfloat16.enabled")) return "bf16";
  if (said.on("fp16.enabled")) return "fp16";
  return said.is_on("bf16.enabled") && said.is_on("fp16.enabled") ? Found("fp32") : std::nullopt;
}

bool offloads(Said& said, const std::string& part) {
  return said.word("zero_optimization.offload_" + part + ".device").has_value();
}

std::vector<Mapping> deepspeed_rows() {
  return {
      {"training.global_batch", [](Said& said) { return found(Batches(said).global); },
       count_row("training.global_batch", "train_batch_size").write},
      {"training.micro_batch", [](Said& said) { return found(Batches(said).micro); },
       [](Written& out) {
         out.set("train_micro_batch_size_per_gpu", out.job.training.micro_batch);
         out.set("gradient_accumulation_steps", out.job.micro_batches());
       }},
      {"training.precision", read_deepspeed_precision,
       [](Written& out) { out.set(fmt::format("{}.enabled", name_of(out.job.training.precision)), true); }},
      {"parallelism.sharding",
       choice_row("", "zero_optimization.stage",
                  {{"0", "none"}, {"1", "zero1"}, {"2", "zero2"}, {"3", "zero3"}}, "0")
           .read,
       [](Written& out) { out.set("zero_optimization.stage", static_cast<int>(out.layout.sharding)); }},
      {"parallelism.shard_group",
       [](Said& said) {
         return said.count("zero_optimization.mics_shard_size") > 0
                    ? found(said.count("zero_optimization.mics_shard_size"))
                    : std::nullopt;
       },
       count_row("parallelism.shard_group", "zero_optimization.mics_shard_size").write},
      {"training.offload",
       [](Said& said) {
         const bool optimizer = offloads(said, "optimizer") || said.on("zero_optimization.cpu_offload");
         return offloads(said, "param") ? (optimizer ? "[optimizer, weights]" : "[weights]")
                : optimizer             ? "[optimizer]"
                                        : "none";
       },
       [](Written& out) {
         if (out.job.training.offload[Offload::optimizer])
           out.set("zero_optimization.offload_optimizer.device", "cpu");
         if (out.job.training.offload[Offload::weights])
           out.set("zero_optimization.offload_param.device", "cpu");
       }},
      {"training.software.data_overlap",
       [](Said& said) {
         return found(
             said.is_on("zero_optimization.overlap_comm", said.count("zero_optimization.stage") == 3));
       },
       [](Written& out) { out.set("zero_optimization.overlap_comm", out.software.data_overlap); }},
      {"training.software.gradient_precision",
       [](Said& said) {
         const Found own = said.word("data_types.grad_accum_dtype");
         return own ? own : read_deepspeed_precision(said);
       },
       [](Written& out) {
         out.set("data_types.grad_accum_dtype", std::string(name_of(out.software.gradient_precision)));
       }},
  };
}

Unmodelled unmodelled_in_deepspeed(Said& said) {
  Unmodelled settings;
  for (const char* name :
       {"zero_optimization.offload_optimizer.device", "zero_optimization.offload_param.device"})
    settings.add(said.word(name) == "nvme", name, "offloading to NVMe; the host's memory is taken");
  for (const char* name :
       {"zero_optimization.zero_hpz_partition_size", "zero_optimization.zero_quantized_weights",
        "zero_optimization.zero_quantized_gradients"})
    settings.add(said.on(name) && said.word(name) != "1", name, "ZeRO++");
  for (const char* name :
       {"activation_checkpointing.partition_activations", "activation_checkpointing.cpu_checkpointing"})
    settings.add(said.on(name), name,
                 "a kind of recomputation, if the model's code turns that on; see training.recompute");
  if (const Found type = said.word("optimizer.type"); type && !is_listed(*type, "adam adamw"))
    settings.emplace_back("optimizer.type", "another optimizer; Adam is taken");
  return settings;
}

}  // namespace

const Dialect& deepspeed_dialect() {
  static const Dialect dialect{
      deepspeed_rows(), gpus_of_batches, [](Said&) { return "transformers-2026"; }, unmodelled_in_deepspeed,
      R"((fp16|bf16|optimizer|scheduler|tensorboard|wandb|csv_monitor|comms_logger|flops_profiler|checkpoint)\..*|)"
      R"(steps_per_print|gradient_clipping|wall_clock_breakdown|prescale_gradients|zero_allow_\w+|.*_on_model_save)"};
  return dialect;
}

}  // namespace trainsim
