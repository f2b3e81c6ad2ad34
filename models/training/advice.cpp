#include "models/training/framework.hpp"

namespace trainsim {

void warn_of_refusals(const Job& job, const Gpu& gpu, Remarks& remarks) {
  const Layout& layout = job.layout;
  const Training& training = job.training;
  if (layout.virtual_stages > 1 && layout.schedule->blocks_unless_interleaved &&
      job.micro_batches() % layout.pipeline != 0)
    remarks.warn(Concern::doubtful_input, "training.global_batch",
                 "the {} micro-batches are not a multiple of the {} pipeline stages. Megatron refuses to "
                 "interleave them unless its micro-batch group size is changed.",
                 job.micro_batches(), layout.pipeline);
  if (layout.context > 1 && !job.cuts_sequences_into(2 * layout.context))
    remarks.warn(Concern::doubtful_input, "training.sequence_length",
                 "training.sequence_length is not a multiple of 2 x context ({}), which Megatron needs to "
                 "balance the causal mask.",
                 2 * layout.context);
  if (training.precision == Precision::fp8 && training.software.fp8_recipe == Fp8Recipe::mxfp8 &&
      gpu.fp4_flops == FlopRate())
    remarks.warn(Concern::doubtful_input, "training.software.fp8_recipe",
                 "mxfp8 needs the block-scaled units that came with FP4, and {} has none. Use tensorwise or "
                 "blockwise.",
                 gpu.name);
}

void warn_if_launch_bound(const Job& job, double share, Remarks& remarks) {
  constexpr double telling_share = 0.1;
  if (share < telling_share) return;
  const Software& software = job.training.software;
  const bool has_experts = job.work().cuts().experts > 0;
  std::vector<std::string_view> cures;
  for (const auto& [helps, cure] :
       {std::pair{job.micro_batches() > 1, "a larger training.micro_batch"},
        {job.layout.tensor > 1, "a smaller parallelism.tensor"},
        {!software.fuses(), "training.software.compiled"},
        {has_experts && software.expert_gemm != ExpertGemm::fused, "training.software.expert_gemm=fused"},
        {true, "CUDA graphs over more of the step (training.software.cuda_graphs)"}}) {
    if (helps) cures.emplace_back(cure);
  }
  remarks.warn(Concern::slow, "training.software.cuda_graphs",
               "the job is launch-bound: for {} of the step the GPUs wait for their host to launch kernels. "
               "What would help: {}.",
               show_percent(share, 0), fmt::join(cures, "; "));
}

}  // namespace trainsim
