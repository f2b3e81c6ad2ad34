# Megatron-Core and NeMo of 2026
base: megatron-2025
expert_overlap: true
dispatcher: hybridep
cuda_graphs: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.967
attention_efficiency: 0.926
memory_passes: 1.35
routing_passes: 2.76
launch_overhead: 78us
expert_overhead: 7.65us
routing_overhead: 280us
all_to_all_efficiency: 0.989
