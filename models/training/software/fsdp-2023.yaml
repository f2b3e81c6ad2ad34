# PyTorch FSDP with the first fused attention kernels, as in LLM Foundry
base: megatron-2025
tensor_overlap: false
pipeline_overlap: false
dispatcher: all-to-all
fp8_gather: false
fused_gradient_accumulation: false
fp32_shards: true
attention_kernel: portable

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.01
memory_passes: 1.78
attention_efficiency: 0.534
overlap_slowdown: 0.317
data_efficiency: 0.718
step_overhead: 37.4ms
