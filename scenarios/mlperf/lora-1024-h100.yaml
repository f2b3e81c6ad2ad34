# The same on 1,024 H100s, where the larger batch needs 11,136 sequences.
base: lora-8-h100.yaml
platform: {nodes: 128}
training: {global_batch: 128, steps: 87, evaluation: {every: 8 steps}}
parallelism: {context: 2}
