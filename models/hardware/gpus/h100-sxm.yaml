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
memory_efficiency: 0.88

# Fitted to kernel benchmarks by `tools/accuracy.sh fit`.
gemm_efficiency: 0.836
gemm_ramp: 350
attention_efficiency: 0.671
portable_attention_efficiency: 0.393
kernel_latency: 2.19us

# Fitted to training runs by `tools/accuracy.sh fit`.
sustained_clock: 0.878
sustained_clock_fp8: 0.802
speed_spread: 0.0222

# Read off nccl-tests.
nvlink_efficiency: 0.82
nvls_efficiency: 0.84
low_latency_bandwidth: 141GB/s
collective_latency: 0us

node: {gpus: 8, nvlink_domain: 8, per_rack: 4, nic_bandwidth: 400Gbps, host_power: 4.4kW, price: 250000}
