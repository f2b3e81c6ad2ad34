# Megatron-Core and NeMo of 2026
base: megatron-2025
expert_overlap: true
dispatcher: hybridep
cuda_graphs: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.967
attention_efficiency: 0.91
memory_passes: 1.28
routing_passes: 2.88
launch_overhead: 51.4us
expert_overhead: 7.76us
routing_overhead: 276us
all_to_all_efficiency: 0.981
overlap_share: 0.864
grouped_efficiency: 0.855
