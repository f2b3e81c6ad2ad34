# Megatron-Core and NeMo of 2026
base: megatron-2025
expert_overlap: true
dispatcher: hybridep
cuda_graphs: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.974
attention_efficiency: 0.922
memory_passes: 1.35
routing_passes: 2.8
launch_overhead: 64.3us
expert_overhead: 7.25us
routing_overhead: 375us
all_to_all_efficiency: 0.984
