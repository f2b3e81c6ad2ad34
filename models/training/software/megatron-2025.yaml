# Megatron-Core and NeMo of 2025
# The other profiles say how they differ from this one. docs/models/step.md explains each key.
sequence_parallel: true
tensor_overlap: true
data_overlap: true
pipeline_overlap: true
expert_overlap: false
merged_dispatch: true
cuda_graphs: false
fp8_attention: false
fp8_gather: true
fused_gradient_accumulation: true
gradient_precision: bf16
attention_kernel: native
gemm_efficiency: 1  # The reference for the other profiles.
overlap_slowdown: 0.15  # Assumption: NCCL takes about this share of the multiprocessors.

# Fitted to training runs by `tools/accuracy.sh fit`.
attention_efficiency: 0.972
memory_passes: 0.952
routing_passes: 3.78
collective_efficiency: 0.899
overlap_share: 0.834
launch_overhead: 28.5us
routing_overhead: 478us
step_overhead: 14.5ms
