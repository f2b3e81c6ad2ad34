# NVIDIA H100 SXM, 80 GB
# Ratings are dense and each way. Sources and assumptions: docs/models/hardware.md.
bf16_tflops: 989
fp8_tflops: 1979
multiprocessors: 132
memory: 81559MiB
memory_bandwidth: 3.35TB/s
nvlink_bandwidth: 450GB/s
max_power: 700W
rated_power: 700W

# Measured on an H200, which has the same die.
host_bandwidth: 54GB/s
idle_power: 125W
memory_efficiency: 0.91
sustained_clock: 0.87
sustained_clock_fp8: 0.89

# Fitted to kernel timings of an H200 under sustained load by `tools/accuracy.sh fit`.
gemm_efficiency: 0.837
fp8_efficiency: 0.943
gemm_ramp: 193
attention_efficiency: 0.649
portable_attention_efficiency: 0.384
kernel_latency: 2.5us

# Fitted to training runs by `tools/accuracy.sh fit`.
speed_spread: 0.0101

# Read off nccl-tests.
nvlink_efficiency: 0.82
nvls_efficiency: 0.84
low_latency_bandwidth: 141GB/s
collective_latency: 0us

node: {gpus: 8, nvlink_domain: 8, per_rack: 4, nic_bandwidth: 400Gbps, host_power: 4.4kW, price: 250000}
