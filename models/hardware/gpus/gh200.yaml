# NVIDIA GH200 with 96 GB: an H100 die beside a Grace CPU, four to a mesh
base: h100-sxm
memory: 97871MiB
memory_bandwidth: 4TB/s
mesh: true
nvls_efficiency: 0
host_bandwidth: 375GB/s  # Assumption: five sixths of NVLink-C2C's 450 GB/s.
node: {gpus: 4, nvlink_domain: 4, per_rack: 8, nic_bandwidth: 200Gbps, host_power: 1.2kW, host_memory: 480GB, price: 140000}
