platform: {gpu: h100-sxm, nodes: 2}
model: {layers: 18, hidden: 3072, heads: 24, kv_heads: 8, ffn: 10752, vocab: 128256}  # a guess in Llama's proportions
training: {sequence_length: 8192, global_batch: 1024, tokens: 1e+10}
parallelism: auto
