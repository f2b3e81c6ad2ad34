# Nemotron-4 340B's shape on two sites 1,000 km apart. NVIDIA measured such a run at 1.04 times the step of one site,
# but published neither its link's speed nor its whole layout: those here are assumptions.
platform:
  gpu: h100-sxm
  nodes: 384
  sites: {count: 2, distance: 1000km, bandwidth: 12.8Tbps}
model: {layers: 96, hidden: 18432, heads: 96, kv_heads: 8, ffn: 73728, vocab: 256000, gated_mlp: false}
training: {sequence_length: 4096, global_batch: 768, tokens: 9T}
parallelism: {tensor: 8, pipeline: 12, virtual_stages: 8, across_sites: data}
