# NeMo as tuned for MLPerf Training v4.0 and v4.1
base: megatron-2025
fp8_attention: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.981
memory_passes: 1.75
launch_overhead: 84.5us
overlap_share: 0.941
