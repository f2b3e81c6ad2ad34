# Llama 3 70B on 64 spot nodes. The preemption rate, the notice and the price are assumptions.
platform: {gpu: h100-sxm, nodes: 64, cost: {gpu_hour: 1.20}}
model: llama3-70b
training: {sequence_length: 8192, global_batch: 512, tokens: 1T}
parallelism: {tensor: 8, pipeline: 4, virtual_stages: 5}
failures:
  base: llama3
  causes:
    spot: {mtbf: 7d, per: node, effect: planned, notice: 2min, repair: 10min}
