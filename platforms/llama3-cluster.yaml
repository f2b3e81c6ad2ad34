# The 16,384 GPUs that trained Llama 3 (arXiv 2407.21783, section 3.3.1).
gpu: h100-sxm
nodes: 2048
nic: {bandwidth: 400Gbps}
fabric:
  topology: top-of-rack
  transport: roce
  routing: ecmp
  paths_per_flow: 16
  nodes_per_leaf: 2
  gpus_per_pod: 3072
  pod_oversubscription: 7
storage: {write_bandwidth: 2TB/s, read_bandwidth: 2TB/s}
