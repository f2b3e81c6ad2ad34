# MLPerf Training v4.0, Llama 2 70B LoRA on 8 H100s (NVIDIA): 3,072 sequences to converge.
platform: {gpu: h100-sxm, nodes: 1}
model: llama2-70b
training:
  sequence_length: 8192
  global_batch: 8
  steps: 384
  precision: fp8
  software: mlperf-2024
  lora: {rank: 16}
  evaluation: {every: 76 steps, samples: 173}  # The rules skip the first ones. The other five are spread evenly here.
parallelism: {tensor: 4, sharding: none}
failures: none
