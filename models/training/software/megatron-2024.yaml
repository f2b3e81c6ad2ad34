# Megatron-Core and NeMo of 2024
base: megatron-2025
dispatcher: all-to-all
fused_permute: false
fp8_gather: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.965
memory_passes: 1.6
routing_passes: 3.04
launch_overhead: 57.8us
overlap_share: 0.795
attention_efficiency: 0.955
