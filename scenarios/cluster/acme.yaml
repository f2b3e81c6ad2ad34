# A synthetic mix with the published statistics of Acme's Seren cluster (Hu et al., NSDI 2024): 663,813 GPU jobs in
# six months on 2,288 GPUs, of 5.68 GPUs (median 1, at most 1,024) and 1,414 s (median 122 s), and 32,400
# GPU-seconds each. How those totals divide among sizes is an assumption, and so are the saves.
platform: {gpu: a100-80gb, nodes: 286}
jobs:
  gpus-1: {gpus: 1, every: 34s, duration: {median: 100s, p95: 3370s}}
  gpus-4: {gpus: 4, every: 298s, duration: {median: 130s, p95: 4690s}}
  gpus-8: {gpus: 8, every: 144s, duration: {median: 200s, p95: 7340s}}
  gpus-32: {gpus: 32, every: 541s, duration: {median: 300s, p95: 11700s}, save_every: 30min}
  gpus-128: {gpus: 128, every: 2980s, duration: {median: 900s, p95: 28000s}, save_every: 30min}
  gpus-512: {gpus: 512, every: 19800s, duration: {median: 2400s, p95: 59100s}, save_every: 30min}
  gpus-1024: {gpus: 1024, every: 79400s, duration: {median: 2400s, p95: 62200s}, save_every: 30min}
simulation: {duration: 183d}
