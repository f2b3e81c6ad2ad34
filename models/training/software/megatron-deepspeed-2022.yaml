# Megatron-DeepSpeed of 2022 and 2023, as used for BLOOM
base: megatron-2022
sequence_parallel: false
fused_gradient_accumulation: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.94
memory_passes: 1.69
attention_efficiency: 1.18
collective_efficiency: 0.791
data_efficiency: 0.933
launch_overhead: 45.2us
batch_overhead: 5.78ms
step_overhead: 4.31ms

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 6.15
gradient_buffer_bytes: 2.7
allocator_slack: 0.0448
