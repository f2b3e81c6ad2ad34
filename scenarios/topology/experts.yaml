# DeepSeek-V3 on the same 4,096 GPUs: an all-to-all over 64 GPUs in every layer.
platform: ../../platforms/h100-4096.yaml
model: deepseek-v3
training:
  sequence_length: 4096
  global_batch: 8192
  tokens: 15T
  precision: fp8
  recompute: [norm, activation, latent_up]
  optimizer: adam-bf16
  expert_routing: balanced
parallelism: {pipeline: 16, virtual_stages: 2, expert: 64}
