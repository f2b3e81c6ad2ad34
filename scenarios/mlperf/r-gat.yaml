# MLPerf Training v4.0, R-GAT on 8 H100s, which fetch the graph's features from their host. Try h200-sxm.
platform: {gpu: h100-sxm, nodes: 1}
model: r-gat
training:
  global_batch: 16384
  micro_batch: 2048
  steps: 5775  # One pass over the 94.6M seeds.
  software: mlperf-2024
  evaluation: {every: 289 steps, samples: 788379}
parallelism: {sharding: none}
failures: none
