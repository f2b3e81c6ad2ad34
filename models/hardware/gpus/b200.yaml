# NVIDIA B200 in an HGX node
# Ratings are dense and each way. Sources and assumptions: docs/models/hardware.md.
bf16_tflops: 2250
fp8_tflops: 4500
multiprocessors: 148
memory: 180GB
memory_bandwidth: 8TB/s
nvlink_bandwidth: 900GB/s
host_bandwidth: 25GB/s
max_power: 1000W
idle_power: 140W

# From kernel benchmarks.
memory_efficiency: 0.88
gemm_efficiency: 0.72
gemm_ramp: 100
attention_efficiency: 0.55
portable_attention_efficiency: 0.18
kernel_latency: 3us

# From training runs.
sustained_clock: 0.8
sustained_clock_fp8: 0.8
speed_spread: 0.01

# From nccl-tests.
nvlink_efficiency: 0.77
nvls_efficiency: 0.72
low_latency_bandwidth: 282GB/s
collective_latency: 0us

node: {gpus: 8, nvlink_domain: 8, per_rack: 2, nic_bandwidth: 400Gbps, power: 14.3kW, price: 400000}
