# NVIDIA H200 SXM: the H100's die with more and faster memory
base: h100-sxm
memory: 143771MiB
memory_bandwidth: 4.8TB/s
node: {price: 290000}
