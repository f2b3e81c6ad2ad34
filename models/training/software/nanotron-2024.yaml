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
gemm_efficiency: 0.951
memory_passes: 1.55
attention_efficiency: 0.696
collective_efficiency: 0.956
data_efficiency: 0.798
launch_overhead: 77.5us

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 12.1
gradient_buffer_bytes: 1.48
allocator_slack: 0.657
