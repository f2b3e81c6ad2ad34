# Hugging Face transformers under FSDP2, with PyTorch's own attention and grouped GEMM
base: fsdp-2024
compiled: false
dispatcher: all-to-all
fused_permute: false
gradient_precision: fp32
attention_kernel: native
expert_overhead: 0us
routing_overhead: 0us

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.08
grouped_efficiency: 0.863
memory_passes: 1.7
attention_efficiency: 1.02
routing_passes: 3.2
launch_overhead: 47.9us
batch_overhead: 21.5ms
step_overhead: 16.4ms
