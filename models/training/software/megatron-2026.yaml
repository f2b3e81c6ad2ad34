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
launch_overhead: 50us
expert_overhead: 14us
routing_overhead: 429us
all_to_all_efficiency: 0.986
overlap_share: 0.912
grouped_efficiency: 0.883
