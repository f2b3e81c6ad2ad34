# job on new, as `trainsim plan` judged it.
model: llama3-8b
training: {sequence_length: 4096, global_batch: 32, tokens: 100B, micro_batch: 1, recompute: none}
parallelism:
  tensor: 1
  context: 1
  pipeline: 1
  data: 32
  virtual_stages: 1
  context_method: ring
  expert: 1
  expert_tensor: 1
  sharding: zero2
  schedule: 1f1b
  order: tp-cp-dp-pp
  placement: packed
simulation: {replicas: 10}
name: job
platform:
  gpu: h200-sxm
  nodes: 4
  power: {limit: 1MW}
recovery: {spares: 0}
