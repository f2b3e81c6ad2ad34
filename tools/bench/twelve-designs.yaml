# Three quotes, for a 400B mixture of experts, a 70B model and 2,000 fine-tunes. The prices are made up.
work:
  moe:
    model: {base: qwen3-235b-a22b, moe: {experts: 224}}
    training: {sequence_length: 4096, global_batch: 8192, tokens: 12T}
  dense:
    model: llama3-70b
    training: {sequence_length: 8192, global_batch: 2048, tokens: 9T}
  tuning:
    model: llama3-8b
    training: {sequence_length: 4096, global_batch: 64, tokens: 1B}
    gpus: 8
    count: 2000
candidates:
  h100: {gpu: h100-sxm, cost: {node: 240000}}
  h200: {gpu: h200-sxm, cost: {node: 275000}}
  gb200: {gpu: gb200, cost: {node: 220000}}
options:
  fabric.oversubscription: [1, 2]
  fabric.transport: [infiniband, uec]
limits: {budget: 150M, power: 6MW, deadline: 60d}
uncertain: {platform.cost.node: 15%, failures.scale: 50%}
