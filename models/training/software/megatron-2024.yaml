# Megatron-Core and NeMo of 2024
base: megatron-2025
merged_dispatch: false
fp8_gather: false

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.98
memory_passes: 1.34
routing_passes: 3.12
