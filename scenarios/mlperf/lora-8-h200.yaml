# The same on 8 H200s, whose memory allows half the tensor parallelism.
base: lora-8-h100.yaml
platform: {gpu: h200-sxm}
parallelism: {tensor: 2}
