# 64-GPU mixtures of experts among small jobs, on leaves of 16 nodes with thin uplinks.
platform: {gpu: h100-sxm, nodes: 128, fabric: {nodes_per_leaf: 16, oversubscription: 8}}
jobs:
  experts:
    model: qwen3-30b-a3b
    training: {sequence_length: 4096, global_batch: 256, tokens: 2B}
    parallelism: {expert: 64}
    gpus: 64
    every: 90min
  small: {gpus: 8, duration: {median: 2h, p95: 10h}, every: 150s}
simulation: {duration: 3d, replicas: 2}
