platform: {gpu: h200-sxm, nodes: 256}
model: deepseek-v3
training:
  steps: 1000
  precision: fp8
  recompute: full
  rl:
    prompts: 512
    samples: 16
    prompt_tokens: 500
    response_tokens: {mean: 10000, max: 32768}
    mini_batch: 1024
    lag: 1
    generation: {gpus: 1024}
parallelism: {context: 2, pipeline: 8, expert: 32}
