# tuning on new, as `trainsim plan` judged it.
model: llama3-8b
training: {sequence_length: 2048, global_batch: 16, tokens: 1B, micro_batch: 2, recompute: none}
name: tuning
platform: {gpu: h200-sxm, nodes: 1}
parallelism:
  tensor: 1
  context: 1
  pipeline: 1
  data: 8
  virtual_stages: 1
  context_method: ring
  expert: 1
  expert_tensor: 1
  sharding: zero1
  schedule: 1f1b
  order: tp-cp-dp-pp
  placement: packed
