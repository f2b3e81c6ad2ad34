# Llama 3 70B (arXiv 2407.21783)
layers: 80
hidden: 8192
heads: 64
kv_heads: 8
ffn: 28672
vocab: 128256
