# Llama 3 8B (arXiv 2407.21783)
layers: 32
hidden: 4096
heads: 32
kv_heads: 8
ffn: 14336
vocab: 128256
