# NVIDIA H100 SXM, 80 GB
# Ratings are dense and each way. Sources and assumptions: docs/models/hardware.md.
bf16_tflops: 989
fp8_tflops: 1979
multiprocessors: 132
memory: 81559MiB
memory_bandwidth: 3.35TB/s
nvlink_bandwidth: 450GB/s
host_bandwidth: 25GB/s
max_power: 700W
idle_power: 100W

# From kernel benchmarks.
memory_efficiency: 0.88
gemm_efficiency: 0.81
gemm_ramp: 150
attention_efficiency: 0.65
portable_attention_efficiency: 0.36
kernel_latency: 3us

# From training runs.
sustained_clock: 0.9
sustained_clock_fp8: 0.8
speed_spread: 0.01

# From nccl-tests.
nvlink_efficiency: 0.82
nvls_efficiency: 0.84
low_latency_bandwidth: 141GB/s
collective_latency: 0us

node: {gpus: 8, nvlink_domain: 8, per_rack: 4, nic_bandwidth: 400Gbps, power: 10kW, price: 250000}
