# NVIDIA A100 SXM, 40 GB
base: a100-80gb
memory: 40GiB
memory_bandwidth: 1.555TB/s
node: {price: 120000}
