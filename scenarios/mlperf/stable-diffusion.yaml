# MLPerf Training v4.0, Stable Diffusion v2 on 8 H100s. Its clock leaves evaluation out.
platform: {gpu: h100-sxm, nodes: 1}
model: stable-diffusion-2
training: {global_batch: 512, micro_batch: 64, steps: 1000, software: mlperf-2024}
parallelism: {sharding: zero1}
failures: none
