# Megatron-DeepSpeed of 2022 and 2023, as used for BLOOM
base: megatron-2022
sequence_parallel: false
fused_gradient_accumulation: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.893
memory_passes: 1.32
attention_efficiency: 1.14
collective_efficiency: 0.732
data_efficiency: 0.891
launch_overhead: 41.7us
batch_overhead: 5.85ms
step_overhead: 8.81ms

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 6.15
gradient_buffer_bytes: 2.98
allocator_slack: 0.0409
