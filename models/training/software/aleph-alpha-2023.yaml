# Aleph Alpha's stack of 2023, with FlashAttention-2 and a fused norm (arXiv 2311.05610)
base: megatron-2025
tensor_overlap: false
data_overlap: false
pipeline_overlap: false
dispatcher: all-to-all
fp8_gather: false
fused_gradient_accumulation: false
split_logits: false
attention_kernel: portable

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.986
memory_passes: 1.55
attention_efficiency: 1.09
collective_efficiency: 0.787
data_efficiency: 0.0771
launch_overhead: 80.4us

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 16
gradient_buffer_bytes: 1
allocator_slack: 0.3
