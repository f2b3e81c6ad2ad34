platform: platform.xml
model: llama3-8b
training: {sequence_length: 4096, global_batch: 32, tokens: 100B}
parallelism: {tensor: 2}
simulation: {replicas: 10}
