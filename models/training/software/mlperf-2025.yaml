# NeMo as tuned for MLPerf Training v5.0
base: megatron-2025
lean_loop: true
cuda_graphs: true
fp8_attention: true

# Fitted to training runs by `tools/accuracy.sh fit`.
step_jitter: 1.79ms
step_overhead: 6.08ms
gemm_efficiency: 0.883
memory_passes: 1.23
overlap_share: 0.809
attention_efficiency: 1.17
