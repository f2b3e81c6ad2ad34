# NVIDIA A100 SXM, 80 GB
# Ratings are dense and each way. Sources and assumptions: docs/models/hardware.md.
bf16_tflops: 312
fp8_tflops: 0
multiprocessors: 108
memory: 80GiB
memory_bandwidth: 2.039TB/s
nvlink_bandwidth: 300GB/s
host_bandwidth: 25GB/s
max_power: 400W
rated_power: 400W
idle_power: 60W
memory_efficiency: 0.88
sustained_clock_fp8: 1  # It has no FP8 units.

# Fitted to kernel benchmarks by `tools/accuracy.sh fit`.
gemm_efficiency: 0.821
gemm_ramp: 81.3
attention_efficiency: 0.623
portable_attention_efficiency: 0.787
kernel_latency: 4.39us

# Fitted to training runs by `tools/accuracy.sh fit`.
sustained_clock: 0.978
speed_spread: 0.0124

# Read off nccl-tests.
nvlink_efficiency: 0.77
nvls_efficiency: 0
low_latency_bandwidth: 87.7GB/s
collective_latency: 0us

node: {gpus: 8, nvlink_domain: 8, per_rack: 4, nic_bandwidth: 200Gbps, host_power: 3.3kW, price: 150000}
