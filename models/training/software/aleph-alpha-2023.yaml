# Aleph Alpha's stack of 2023, with FlashAttention-2 and a fused norm (arXiv 2311.05610)
base: megatron-2025
framework: any
tensor_overlap: false
data_overlap: false
single_rail: [zero1]  # Inferred: its gradients travel at about one NIC's speed.
pipeline_overlap: false
dispatcher: all-to-all
fp8_gather: false
fused_gradient_accumulation: false
split_logits: false
attention_kernel: portable

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.99
memory_passes: 1.16
attention_efficiency: 0.998
collective_efficiency: 0.44
data_efficiency: 0.954
launch_overhead: 52us

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 13.9
gradient_buffer_bytes: 0.228
allocator_slack: 0.443
