# Hugging Face's nanotron of December 2024
base: megatron-2025
tensor_overlap: false
pipeline_overlap: false
dispatcher: all-to-all
fp8_gather: false
fused_gradient_accumulation: false
gradient_precision: fp32
attention_kernel: portable

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.952
memory_passes: 1.63
attention_efficiency: 0.689
collective_efficiency: 0.949
data_efficiency: 0.779
launch_overhead: 75.7us

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 10
gradient_buffer_bytes: 4
allocator_slack: 0.3
