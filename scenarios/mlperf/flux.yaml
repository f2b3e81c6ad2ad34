# MLPerf Training v5.1, FLUX.1 on one GB200 NVL72 rack.
platform: {gpu: gb200, nodes: 18}
model: flux-1
training:
  global_batch: 2304
  micro_batch: 32
  steps: 1000
  precision: fp8
  software: mlperf-2025
  evaluation: {every: 114 steps, samples: 29696}
parallelism: {sharding: zero1}
failures: none
