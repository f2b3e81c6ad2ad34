# PyTorch FSDP with the first fused attention kernels, as in LLM Foundry
base: megatron-2025
tensor_overlap: false
pipeline_overlap: false
merged_dispatch: false
fp8_gather: false
fused_gradient_accumulation: false
attention_kernel: portable

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.02
memory_passes: 1.7
attention_efficiency: 0.537
overlap_slowdown: 0.414
