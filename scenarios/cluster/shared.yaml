# Three teams on 2,048 H100s: one long run, fine-tunes and notebooks.
platform: {gpu: h100-sxm, nodes: 256, fabric: {oversubscription: 4}}
scheduler: kai
queues:
  research: {quota: 1024}
  product: {quota: 768}
  interactive: {quota: 128}
jobs:
  pretrain: {base: ../llama3-70b.yaml, training: {tokens: 1T}, gpus: 1024, queue: research, submit: 12h}
  tuning: {gpus: 16, duration: {median: 2h, p95: 10h}, every: 3.5min, save_every: 30min, queue: product}
  notebooks: {gpus: 0.25, duration: 3h, every: 2min, queue: interactive}
simulation: {duration: 30d}
