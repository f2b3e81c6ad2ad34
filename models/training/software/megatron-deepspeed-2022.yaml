# Megatron-DeepSpeed of 2022 and 2023, as used for BLOOM
base: megatron-2022
sequence_parallel: false
single_rail: [zero3]  # Inferred: ZeRO-3 of 2021 moved about one NIC's worth (arXiv 2104.04473).
fused_gradient_accumulation: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.01
memory_passes: 1.75
attention_efficiency: 1.14
collective_efficiency: 0.827
data_efficiency: 0.965
launch_overhead: 45.5us
batch_overhead: 3.72ms
step_overhead: 4.15ms

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 6.15
gradient_buffer_bytes: 2.72
allocator_slack: 0.0362
