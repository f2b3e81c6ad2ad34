# NeMo as tuned for MLPerf Training v4.0 and v4.1
base: megatron-2025
fp8_attention: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.991
memory_passes: 1.77
launch_overhead: 84.9us
overlap_share: 0.944
