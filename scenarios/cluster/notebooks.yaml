# Notebooks that each need a quarter of a GPU, beside fine-tunes.
platform: {gpu: h100-sxm, nodes: 16}
scheduler: kai
jobs:
  notebooks: {gpus: 0.25, duration: {median: 2h, p95: 8h}, every: 3min}
  tuning: {gpus: 8, duration: 3h, every: 24min, save_every: 30min}
simulation: {duration: 30d}
