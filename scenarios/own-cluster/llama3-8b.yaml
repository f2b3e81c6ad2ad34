# Llama 3 8B on eight nodes, with their own incidents. docs/guides/own-cluster.md fits it to the logs here.
platform: {gpu: h100-sxm, nodes: 8}
model: llama3-8b
training: {sequence_length: 8192, global_batch: 256, duration: 30d}
parallelism: {tensor: 2}
failures: {trace: incidents.csv, trace_nodes: 8, mode: resample}
