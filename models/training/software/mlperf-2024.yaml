# NeMo as tuned for MLPerf Training v4.0 and v4.1
base: megatron-2025
lean_loop: true
fp8_attention: true

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.983
memory_passes: 1.69
launch_overhead: 80.5us
overlap_share: 0.948
