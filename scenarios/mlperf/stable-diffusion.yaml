# MLPerf Training v4.0, Stable Diffusion v2. The two times come from NVIDIA's 8- and 64-GPU results.
platform: {gpu: h100-sxm, nodes: 1}
model: {parameters: 865M, time_per_sample: 7.5ms, time_per_batch: 14ms}
training: {global_batch: 512, micro_batch: 64, steps: 1000}
parallelism: {sharding: zero1}
failures: none
