# Megatron-Core and NeMo of 2026
base: megatron-2025
expert_overlap: true
dispatcher: hybridep
cuda_graphs: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.967
attention_efficiency: 0.906
memory_passes: 1.27
routing_passes: 2.88
launch_overhead: 52.1us
expert_overhead: 6.33us
routing_overhead: 279us
all_to_all_efficiency: 0.99
overlap_share: 0.872
grouped_efficiency: 0.867
