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

# Fitted to decoding speeds by `tools/accuracy.sh fit`.
decode_efficiency: 1
decode_expert_efficiency: 0.8
decode_collective_share: 0.7
decode_kernel_overhead: 1us
decode_overhead: 500us
response_overhead: 20us

# Fitted to other workloads by `tools/accuracy.sh fit`.
rl_trainer_efficiency: 0.8
rl_micro_batch_overhead: 20ms
rl_cycle_overhead: 3s
swap_efficiency: 0.3
sync_rate: 30GB/s
lean_jitter: 1ms
sampling_bytes: 8000
sampling_overhead: 3ms
gather_efficiency: 0.85
