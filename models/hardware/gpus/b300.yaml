# NVIDIA B300 in an HGX node
base: b200
fp4_tflops: 12600
memory: 275040MiB
max_power: 1100W
rated_power: 1100W

# Fitted to training runs by `tools/accuracy.sh fit`.
attention_efficiency: 0.689
sustained_clock: 0.805
sustained_clock_fp8: 0.829

node: {nic_bandwidth: 800Gbps, price: 480000}
