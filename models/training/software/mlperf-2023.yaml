# NeMo as tuned for MLPerf Training v3.0 and v3.1
base: megatron-2025
lean_loop: true
dispatcher: all-to-all
fp8_gather: false
attention_kernel: portable
data_overlap: false  # Inferred from how its step grows at 3,584 GPUs.

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.903
launch_overhead: 53.5us
memory_passes: 1.5
