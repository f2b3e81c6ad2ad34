# The same fabric with H200s.
base: h100-4096.yaml
gpu: h200-sxm
