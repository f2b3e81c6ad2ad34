# Megatron-Core and NeMo of 2024
base: megatron-2025
dispatcher: all-to-all
fused_permute: false
fp8_gather: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.964
memory_passes: 1.6
routing_passes: 2.84
launch_overhead: 86.3us
