# NVIDIA's DGX SuperPOD of four units (RA-11333-001). The place of one node goes to the fabric's managers.
gpu: h100-sxm
nodes: 127
fabric: {ports_per_module: 2}
storage: {node_bandwidth: 800Gbps}
