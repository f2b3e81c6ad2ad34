# PyTorch FSDP2 with torch.compile, as in torchtitan and NeMo AutoModel
base: megatron-2025
tensor_overlap: false
fused_kernels: false
compiled: true
fused_gradient_accumulation: false
fp32_shards: true
attention_kernel: portable
logit_bytes: 12  # Uncompiled: FP32 log-probabilities, their gradient, and that of the logits.
allocator_slack: 0.25  # Assumption: between Megatron and the stacks that were fitted.

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.04
memory_passes: 1.56
attention_efficiency: 0.836
routing_passes: 2.63
grouped_efficiency: 0.884
