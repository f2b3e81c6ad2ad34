# Megatron-DeepSpeed of 2022 and 2023, as used for BLOOM
base: megatron-2022
sequence_parallel: false
fused_gradient_accumulation: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.03
memory_passes: 1.2
attention_efficiency: 0.66
collective_efficiency: 0.9
data_efficiency: 0.8
launch_overhead: 30us
step_overhead: 14ms

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 8
gradient_buffer_bytes: 2
allocator_slack: 0.3
