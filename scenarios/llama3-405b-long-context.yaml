# Llama 3's last stage: sequences of 131,072 tokens, 16M tokens a step (arXiv 2407.21783, Table 4).
base: llama3-405b.yaml
training: {sequence_length: 131072, global_batch: 128, duration: 3d}
parallelism: {context: 16, context_method: all-gather, data: 8}
