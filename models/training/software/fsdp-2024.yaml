# PyTorch FSDP2 with torch.compile, as in torchtitan and NeMo AutoModel
base: megatron-2025
framework: torchtitan
data_unit: layer
tensor_overlap: false
fused_kernels: false
fused_norm: true
compiled: true
fused_gradient_accumulation: false
fp32_shards: true
master_weights: false
attention_kernel: sdpa
logit_bytes: 12  # Uncompiled: FP32 log-probabilities, their gradient, and that of the logits.

# Fitted to training runs by `tools/accuracy.sh fit`.
step_jitter: 4.43ms
gemm_efficiency: 1.1
memory_passes: 1.41
attention_efficiency: 0.781
routing_passes: 2.38
grouped_efficiency: 0.88
overlap_slowdown: 0.212
launch_overhead: 68.1us
collective_efficiency: 0.765

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
allocator_slack: 0.159
