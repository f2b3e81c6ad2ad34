# Hugging Face's nanotron of December 2024
base: megatron-2025
framework: any
tensor_overlap: false
pipeline_overlap: false
dispatcher: all-to-all
fp8_gather: false
fused_gradient_accumulation: false
gradient_precision: fp32
attention_kernel: portable

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.818
memory_passes: 1.47
attention_efficiency: 0.819
collective_efficiency: 0.976
data_efficiency: 0.909
launch_overhead: 72.5us

# Fitted to memory readings and out-of-memory runs by `tools/accuracy.sh fit`.
logit_bytes: 12.7
gradient_buffer_bytes: 1.46
allocator_slack: 0.577
