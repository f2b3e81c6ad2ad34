# Megatron-Core and NeMo of 2026
base: megatron-2025
expert_overlap: true
dispatcher: hybridep
cuda_graphs: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1
attention_efficiency: 0.97
memory_passes: 1.2
routing_passes: 2
launch_overhead: 30us
expert_overhead: 10us
routing_overhead: 400us
all_to_all_efficiency: 0.8
