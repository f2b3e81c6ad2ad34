# MLPerf Training v3.0, GPT-3 175B on 3,584 H100s (NVIDIA and CoreWeave): 591,360 sequences to converge.
platform: {gpu: h100-sxm, nodes: 448}
model: gpt3-175b
training:
  sequence_length: 2048
  global_batch: 2688
  steps: 220
  precision: fp8
  software: mlperf-2023
  evaluation: {every: 10 steps, samples: 5376}  # Two batches, after every 24,576 sequences.
parallelism: {tensor: 4, pipeline: 8, virtual_stages: 12}
failures: none
