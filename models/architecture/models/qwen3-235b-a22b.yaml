# Qwen3-235B-A22B, from its config.json
layers: 94
hidden: 4096
heads: 64
kv_heads: 4
ffn: 12288
vocab: 151936
head_dim: 128
qk_norm: true
moe: {experts: 128, top_k: 8, ffn: 1536}
