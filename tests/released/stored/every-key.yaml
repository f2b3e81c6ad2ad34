# Most keys at once, as a seed for the fuzzer and a sample of format 1.
format: 1
name: every key
platform:
  gpu: {base: gb200, memory: 190GB}
  nodes: 36
  nvlink_domain: 72
  nic: {bandwidth: 50 GB/s, per_node: 2}
  fabric: {topology: rail-only, transport: roce, routing: ecmp, paths_per_flow: 2, efficiency: 90%, oversubscription: "2:1", nodes_per_leaf: 9}
  storage: {write_bandwidth: 200GB/s, file_creates_per_s: 5000}
  power: {node: 6kW, pue: 1.2, limit: 8MW}
  cost: {gpu_hour: 2.50, kwh: 0.08}
model:
  base: mixtral-8x7b
  layers: 8
  sliding_window: {tokens: 1024, full_every: 2}
training:
  sequence_length: 4,096
  global_batch: 256
  tokens: 0.2T
  start: 2027-03-01
  deadline: 2027-04-01
  precision: fp8
  recompute: selective
  expert_imbalance: 1.2
  software: {base: megatron-2026, cuda_graphs: false}
parallelism: {tensor: 2, context: 2, pipeline: 2, virtual_stages: 2, expert: 4, sharding: zero2, shard_group: 4, order: tp-cp-pp-dp, placement: random}
checkpoint: {interval: 20min, tiers: {memory: {interval: 1min, copies: 2}, local: {interval: 10min}}}
failures:
  base: llama3
  weibull_shape: 0.62
  causes:
    spot: {mtbf: 300d, per: node, effect: planned, notice: 2min}
    thermal: {mtbf: 20y, per: gpu, effect: slow, slowdown: 15%, detect: 30min}
recovery: {restart: 3min, spares: {per_domain: 2}, repair: 2d, policy: shrink}
simulation: {seed: 7, replicas: 20}
