# NVIDIA H800 SXM: an H100 with less NVLink. Its power limit is assumed to be the same
base: h100-sxm
nvlink_bandwidth: 200GB/s
nvlink_efficiency: 0.8
