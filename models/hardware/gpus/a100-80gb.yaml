# NVIDIA A100 SXM, 80 GB
# Ratings are dense and each way. Sources and assumptions: docs/models/hardware.md.
bf16_tflops: 312
fp8_tflops: 0
multiprocessors: 108
memory: 80GiB
memory_bandwidth: 2.039TB/s
nvlink_bandwidth: 300GB/s
host_bandwidth: 12GB/s
max_power: 400W
idle_power: 60W

# From kernel benchmarks.
memory_efficiency: 0.88
gemm_efficiency: 0.84
gemm_ramp: 60
attention_efficiency: 0.62
portable_attention_efficiency: 0.62
kernel_latency: 4us

# From training runs.
sustained_clock: 1
sustained_clock_fp8: 1
speed_spread: 0.01

# From nccl-tests.
nvlink_efficiency: 0.77
nvls_efficiency: 0
low_latency_bandwidth: 87.7GB/s
collective_latency: 0us

node: {gpus: 8, nvlink_domain: 8, per_rack: 4, nic_bandwidth: 200Gbps, power: 6.5kW, price: 150000}
