# Megatron-DeepSpeed of 2022 and 2023, as used for BLOOM
base: megatron-2022
sequence_parallel: false
fused_gradient_accumulation: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.891
memory_passes: 1.3
attention_efficiency: 1.15
collective_efficiency: 0.752
data_efficiency: 0.884
launch_overhead: 42.5us
batch_overhead: 5.41ms
step_overhead: 7.8ms

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 8
gradient_buffer_bytes: 2
allocator_slack: 0.3
