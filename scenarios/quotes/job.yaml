# The job that the three quotes are for. Each finds its own best layout.
platform: ../../platforms/h100-4096.yaml
model: llama3-405b
training: {sequence_length: 8192, global_batch: 2048, tokens: 15T}
parallelism: auto
