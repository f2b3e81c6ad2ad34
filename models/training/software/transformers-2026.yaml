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
gemm_efficiency: 1.09
grouped_efficiency: 0.825
memory_passes: 1.69
attention_efficiency: 1
routing_passes: 2.59
launch_overhead: 47.3us
batch_overhead: 22.9ms
step_overhead: 18.9ms
