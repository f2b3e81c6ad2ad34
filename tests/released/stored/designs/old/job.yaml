# job on old, as `trainsim plan` judged it.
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
  sharding: zero1
  schedule: 1f1b
  order: tp-cp-dp-pp
  placement: packed
simulation: {replicas: 10}
name: job
platform:
  gpu: h100-sxm
  cost: {node: 240000}
  power: {limit: 1MW}
  nodes: 4
recovery: {spares: 0}
