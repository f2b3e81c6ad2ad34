# Llama 3 70B on 512 H100s, with every default.
platform: {gpu: h100-sxm, nodes: 64}
model: llama3-70b
training: {sequence_length: 8192, global_batch: 512, tokens: 1T}
