# Llama 2 70B (arXiv 2307.09288)
layers: 80
hidden: 8192
heads: 64
kv_heads: 8
ffn: 28672
vocab: 32000
