# PyTorch FSDP2, as in torchtitan and NeMo AutoModel
base: megatron-2025
tensor_overlap: false
fused_gradient_accumulation: false
attention_kernel: portable

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.02
memory_passes: 1.4
attention_efficiency: 0.716
routing_passes: 0.5
