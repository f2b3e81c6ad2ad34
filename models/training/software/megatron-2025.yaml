# Megatron-Core and NeMo of 2025
# The other profiles say how they differ from this one. docs/reference/scenario.md explains each key.
sequence_parallel: true
tensor_overlap: true
data_overlap: true
pipeline_overlap: true
expert_overlap: false
dispatcher: deepep
expert_gemm: grouped
fused_permute: true
cuda_graphs: false
fused_kernels: true
compiled: false
fp8_recipe: tensorwise
fp8_attention: false
fp8_gather: true
fused_gradient_accumulation: true
fp32_shards: false
split_logits: true
gradient_precision: bf16
attention_kernel: native
logit_bytes: 4
gradient_buffer_bytes: 0
data_efficiency: 1
routing_imbalance: 1.4  # Set from runs of Qwen3-235B with learned and with balanced routing.
allocator_slack: 0.05  # Assumption: it is run with expandable segments.
overlap_slowdown: 0.15  # Assumption: NCCL takes about this share of the multiprocessors.

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.988
grouped_efficiency: 0.883
block_scaling_efficiency: 0.97
attention_efficiency: 0.976
memory_passes: 1.38
routing_passes: 2.98
collective_efficiency: 0.876
all_to_all_efficiency: 0.945
deepep_efficiency: 0.988
hybridep_efficiency: 0.75
overlap_share: 0.823
pairing_share: 0.94
launch_overhead: 58.2us
expert_overhead: 5.92us
routing_overhead: 307us
batch_overhead: 8.97ms
step_overhead: 20.6ms
