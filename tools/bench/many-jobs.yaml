# Six months of 2,048 GPUs and 100,000 jobs, which ask for about two thirds of them.
platform: {gpu: h100-sxm, nodes: 256}
jobs:
  pretrain: {base: ../../scenarios/llama3-70b.yaml, training: {tokens: 1T}, gpus: 1024, every: 30d}
  small: {gpus: 1, duration: {median: 1h, p95: 10h}, every: 264s}
  medium: {gpus: 8, duration: {median: 1h, p95: 10h}, every: 527s}
  large: {gpus: 64, duration: {median: 2h, p95: 20h}, every: 1581s, save_every: 30min}
simulation: {duration: 183d, replicas: 1}
