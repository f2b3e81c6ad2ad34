# Megatron-Core and NeMo of 2024
base: megatron-2025
dispatcher: all-to-all
fused_permute: false
fp8_gather: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.966
memory_passes: 1.61
routing_passes: 3.07
launch_overhead: 53us
overlap_share: 0.789
attention_efficiency: 0.959
