# Llama 3 405B (arXiv 2407.21783)
layers: 126
hidden: 16384
heads: 128
kv_heads: 8
ffn: 53248
vocab: 128256
