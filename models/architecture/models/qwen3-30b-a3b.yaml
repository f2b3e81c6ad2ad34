# Qwen3-30B-A3B, from its config.json
layers: 48
hidden: 2048
heads: 32
kv_heads: 4
ffn: 6144
vocab: 151936
head_dim: 128
qk_norm: true
moe: {experts: 128, top_k: 8, ffn: 768}
