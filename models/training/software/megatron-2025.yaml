# Megatron-Core and NeMo of 2025
# The other profiles say how they differ from this one. docs/reference/scenario.md explains each key.
framework: megatron
sequence_parallel: true
tensor_overlap: true
data_overlap: true
data_unit: bucket
single_rail: none
pipeline_overlap: true
expert_overlap: false
dispatcher: deepep
expert_gemm: grouped
fused_permute: true
cuda_graphs: false
fused_kernels: true
fused_norm: false
compiled: false
fp8_recipe: tensorwise
fp8_attention: false
fp8_gather: true
fused_gradient_accumulation: true
fp32_shards: false
master_weights: true
split_logits: true
lean_loop: false
sync_rate: 90GB/s  # Between NeMo RL's 14 s for DeepSeek-V3 and checkpoint-engine's 6 s for Qwen3-235B.
gradient_precision: bf16
attention_kernel: native
logit_bytes: 4
gradient_buffer_bytes: 0
data_efficiency: 1
allocator_slack: 0.03  # Assumption: it is run with expandable segments. With more, published runs would not fit.
overlap_slowdown: 0.15  # Assumption: NCCL takes about this share of the multiprocessors.

# Fitted to training runs by `tools/accuracy.sh fit`.
routing_imbalance: 1.42
step_jitter: 5.6ms
gemm_efficiency: 0.944
grouped_efficiency: 0.908
block_scaling_efficiency: 0.979
attention_efficiency: 0.924
memory_passes: 1.33
routing_passes: 2.38
collective_efficiency: 0.833
all_to_all_efficiency: 0.91
deepep_efficiency: 0.947
hybridep_efficiency: 0.907
overlap_share: 0.844
pairing_share: 0.921
launch_overhead: 52.6us
expert_overhead: 17.3us
routing_overhead: 454us
batch_overhead: 9.86ms
step_overhead: 18.2ms

# Fitted to other workloads by `tools/accuracy.sh fit`.
decode_efficiency: 0.968
decode_expert_efficiency: 0.733
decode_collective_share: 0.452
decode_kernel_overhead: 0.393us
decode_overhead: 250us
decode_node_overhead: 16.2ms
response_overhead: 73.9us
rl_trainer_efficiency: 0.81
rl_micro_batch_overhead: 5.61ms
rl_cycle_overhead: 8.17s
swap_efficiency: 0.105
sync_overhead: 4.12s
lean_jitter: 2.25ms
sampling_bytes: 2630
sampling_overhead: 2.04ms
gather_efficiency: 0.891
modulation_passes: 2.37
