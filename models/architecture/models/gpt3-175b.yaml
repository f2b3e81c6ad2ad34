# GPT-3 175B (arXiv 2005.14165)
layers: 96
hidden: 12288
heads: 96
kv_heads: 96
ffn: 49152
vocab: 50257
gated_mlp: false
tied_embeddings: true
biases: true
learned_positions: 2048
