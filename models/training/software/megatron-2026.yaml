# Megatron-Core and NeMo of 2026
base: megatron-2025
expert_overlap: true
dispatcher: hybridep
cuda_graphs: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.916
attention_efficiency: 0.842
memory_passes: 1.31
routing_passes: 2.43
launch_overhead: 49.8us
expert_overhead: 13.9us
routing_overhead: 431us
all_to_all_efficiency: 0.984
overlap_share: 0.911
grouped_efficiency: 0.882
