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
gemm_efficiency: 0.844
memory_passes: 1.5
attention_efficiency: 0.791
collective_efficiency: 0.977
data_efficiency: 0.855
launch_overhead: 73.3us

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 12.6
gradient_buffer_bytes: 1.44
allocator_slack: 0.582
