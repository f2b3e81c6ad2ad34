# Megatron-Core and NeMo of 2024
base: megatron-2025
dispatcher: all-to-all
fused_permute: false
fp8_gather: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.922
memory_passes: 1.58
routing_passes: 1.47
launch_overhead: 54.5us
overlap_share: 0.881
attention_efficiency: 0.939
