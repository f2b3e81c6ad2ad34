# The fastest layout that `trainsim search` found.
base: job.yaml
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
  shard_group: ~
  schedule: 1f1b
  order: tp-cp-dp-pp
  placement: packed
training:
  micro_batch: 1
  recompute: none
  step_time: ~
