# NVIDIA GB300 in an NVL72 rack of 18 nodes
base: gb200
fp4_tflops: 15000
memory: 284208MiB
max_power: 1400W
rated_power: 1400W

# Fitted to training runs by `tools/accuracy.sh fit`.
attention_efficiency: 0.75
sustained_clock: 0.826
sustained_clock_fp8: 0.893

node: {nic_bandwidth: 800Gbps, price: 230000}
