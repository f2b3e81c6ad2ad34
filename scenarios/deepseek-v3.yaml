# DeepSeek-V3 on 2,048 H800s, with DualPipe and 64-way expert parallelism (arXiv 2412.19437).
platform: {gpu: h800, nodes: 256}
model: deepseek-v3
training:
  sequence_length: 4096
  global_batch: 15360
  tokens: 14.8T
  precision: fp8
  recompute: [norm, activation, latent_up]
  optimizer: adam-bf16
  software: {fp8_recipe: blockwise}
parallelism: {pipeline: 16, expert: 64, schedule: dualpipe}
