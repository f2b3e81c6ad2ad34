# MLPerf Training v4.0, GPT-3 175B on 11,616 H100s (NVIDIA): 601,128 sequences to converge.
base: gpt3-3584.yaml
platform: {nodes: 1452}
training: {global_batch: 2904, steps: 207, software: mlperf-2024, evaluation: {every: 9 steps}}
parallelism: {pipeline: 6, virtual_stages: 8}
