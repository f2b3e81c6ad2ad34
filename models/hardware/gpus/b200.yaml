# NVIDIA B200 in an HGX node
base: h100-sxm
bf16_tflops: 2250
fp8_tflops: 4500
fp4_tflops: 9000
multiprocessors: 148
memory: 183359MiB
memory_bandwidth: 8TB/s
nvlink_bandwidth: 900GB/s
max_power: 1000W
rated_power: 1000W
idle_power: 140W
sdpa_is_native: true
portable_attention_efficiency: 0.18  # Assumption: about the H100's speed.

# Fitted to kernel benchmarks by `tools/accuracy.sh fit`.
gemm_efficiency: 0.751
gemm_ramp: 116
attention_efficiency: 0.479
kernel_latency: 2.54us

# Fitted to training runs by `tools/accuracy.sh fit`.
sustained_clock: 0.78
sustained_clock_fp8: 0.806
fp8_efficiency: 1.05
memory_efficiency: 0.73
speed_spread: 0.00982

# Read off nccl-tests.
nvlink_efficiency: 0.77
nvls_efficiency: 0.72
low_latency_bandwidth: 282GB/s

node: {per_rack: 2, host_power: 6.3kW, price: 400000}
