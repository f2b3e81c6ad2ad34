# GRPO on Qwen3-30B-A3B, with the batch and the lengths of NeMo RL's published runs.
platform: {gpu: h200-sxm, nodes: 8}
model: qwen3-30b-a3b
training:
  steps: 500
  rl:
    prompts: 64
    samples: 32
    prompt_tokens: 110
    response_tokens: {mean: 3200, max: 3986}
    mini_batch: 512
    lag: 1
