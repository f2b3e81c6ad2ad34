# Three quotes for one pretraining run and 5,000 fine-tunes. The prices are made up: put in your own.
work:
  pretrain:
    model: llama3-70b
    training: {sequence_length: 8192, global_batch: 2048, tokens: 15T}
  tuning:
    model: llama3-8b
    training: {sequence_length: 4096, global_batch: 64, tokens: 2B}
    gpus: 8
    count: 5000
candidates:
  h100: {gpu: h100-sxm, cost: {node: 240000}}
  h200: {gpu: h200-sxm, cost: {node: 275000}}
  gb200: {gpu: gb200, cost: {node: 260000}}
recovery: {fix: 2h}  # How long this team stops for a bug.
options: {fabric.oversubscription: [1, 2]}
limits: {budget: 160M, power: 7MW, deadline: 60d, confidence: 90%}
uncertain: {platform.cost.node: 15%, failures.scale: 50%}
