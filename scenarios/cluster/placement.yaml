# Sharded 64-GPU jobs among small ones, on leaves of 16 nodes with thin uplinks.
platform: {gpu: h100-sxm, nodes: 128, fabric: {nodes_per_leaf: 16, oversubscription: 8}}
jobs:
  sharded:
    model: llama3-8b
    training: {sequence_length: 4096, global_batch: 64, tokens: 10B}
    parallelism: {sharding: zero3}
    gpus: 64
    every: 1h
  small: {gpus: 8, duration: {median: 2h, p95: 10h}, every: 4min}
simulation: {duration: 3d, replicas: 2}
