# NeMo as tuned for MLPerf Training v4.0 and v4.1
base: megatron-2025
fp8_attention: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 1.05
memory_passes: 1.3
launch_overhead: 40us
