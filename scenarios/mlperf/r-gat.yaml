# MLPerf Training v4.0, R-GAT. The time comes from NVIDIA's 8-GPU result; the parameter count is an assumption.
platform: {gpu: h100-sxm, nodes: 1}
model: {parameters: 25M, time_per_sample: 64.5us}
training: {global_batch: 16384, micro_batch: 2048, steps: 1000}
parallelism: {sharding: none}
failures: none
