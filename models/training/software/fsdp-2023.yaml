# PyTorch FSDP with the first fused attention kernels, as in LLM Foundry
base: megatron-2025
framework: torchtitan
data_unit: layer
tensor_overlap: false
pipeline_overlap: false
dispatcher: all-to-all
fp8_gather: false
fused_gradient_accumulation: false
fp32_shards: true
master_weights: false
attention_kernel: portable

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1
memory_passes: 1.48
attention_efficiency: 0.524
overlap_slowdown: 0.37
data_efficiency: 0.873
step_overhead: 23.8ms
