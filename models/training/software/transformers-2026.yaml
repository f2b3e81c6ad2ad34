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
grouped_efficiency: 0.862
memory_passes: 1.7
attention_efficiency: 1.03
routing_passes: 3.19
launch_overhead: 48.1us
batch_overhead: 20.7ms
step_overhead: 16.6ms
