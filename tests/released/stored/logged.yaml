platform: {gpu: h100-sxm, nodes: 8}
model: llama3-8b
training: {sequence_length: 8192, global_batch: 256, duration: 30d}
parallelism: {tensor: 2}
