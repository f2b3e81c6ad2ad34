# Llama 3 405B on 16,384 H100s, over the 54 days that Meta reported on (arXiv 2407.21783).
platform: ../platforms/llama3-cluster.yaml
model: llama3-405b
training:
  sequence_length: 8192
  global_batch: 2048
  duration: 54d
  software: meta-2024
parallelism:
  tensor: 8
  pipeline: 16
  virtual_stages: 8   # Assumption: the paper gives no number.
  data: 128
  sharding: zero2
  order: tp-cp-pp-dp
failures: llama3

# The paper gives no checkpoint or restart times. Meta later reported 200 s for a restart of 16,000 GPUs with its
# load (arXiv 2602.00277), and the load takes 120 s here. The rest is assumed.
checkpoint: {interval: auto, mode: async}
recovery: {detect: 1min, restart: 80s}
