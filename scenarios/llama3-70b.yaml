# 70B parameters on 15T tokens, on 4,096 rail-optimized H100s.
platform: ../platforms/h100-4096.yaml
model: llama3-70b
training:
  sequence_length: 8192
  global_batch: 2048
  tokens: 15T
parallelism: {tensor: 8, pipeline: 4, virtual_stages: 5}
# Assumptions: a blocking save of 30 s, and ten minutes to restart.
checkpoint: {mode: sync, stall: 30s}
recovery: {restart: 10min}
