# Hugging Face transformers under FSDP2, with PyTorch's own attention and grouped GEMM
base: fsdp-2024
framework: deepspeed  # Which means data parallelism alone.
fused_norm: false
compiled: false
dispatcher: all-to-all
fused_permute: false
gradient_precision: fp32
attention_kernel: native
expert_overhead: 0us
routing_overhead: 0us

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.1
grouped_efficiency: 0.828
memory_passes: 1.59
attention_efficiency: 0.895
routing_passes: 3.24
launch_overhead: 46.6us
batch_overhead: 21.1ms
step_overhead: 15.5ms
