# Megatron-Core and NeMo of 2026
base: megatron-2025
expert_overlap: true
cuda_graphs: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.04
memory_passes: 1.34
routing_passes: 0.5
