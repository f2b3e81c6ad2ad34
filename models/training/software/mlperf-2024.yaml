# NeMo as tuned for MLPerf Training v4.0 and v4.1
base: megatron-2025
fp8_attention: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1
memory_passes: 1.71
launch_overhead: 84.9us
