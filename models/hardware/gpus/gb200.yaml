# NVIDIA GB200 in an NVL72 rack of 18 nodes
base: b200
bf16_tflops: 2500
fp8_tflops: 5000
fp4_tflops: 10000
memory: 189471MiB
host_bandwidth: 100GB/s
max_power: 1200W
rated_power: 1200W

# Fitted to training runs by `tools/accuracy.sh fit`.
sustained_clock: 0.77
sustained_clock_fp8: 0.772

# Read off nccl-tests.
nvls_efficiency: 0.78
channel_bandwidth: 100GB/s  # A peer got 92 GB/s among 42,000 GPUs (arXiv 2605.04333), perhaps by tuning NCCL.

node: {gpus: 4, nvlink_domain: 72, per_rack: 18, nic_bandwidth: 400Gbps, host_power: 1.9kW, host_memory: 960GB, price: 190000}
