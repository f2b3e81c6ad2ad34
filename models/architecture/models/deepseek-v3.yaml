# DeepSeek-V3 (arXiv 2412.19437), without its multi-token prediction layer
layers: 61
hidden: 7168
heads: 128
kv_heads: 128
ffn: 18432
vocab: 129280
moe: {experts: 256, top_k: 8, ffn: 2048, shared_ffn: 2048, dense_layers: 3, groups: 8, top_groups: 4}
latent_attention: {q_rank: 1536, kv_rank: 512, rope_dim: 64, nope_dim: 128, value_dim: 128}
