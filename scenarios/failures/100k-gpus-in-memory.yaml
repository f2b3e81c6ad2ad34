# The same, with two copies in host memory every ten seconds.
base: 100k-gpus.yaml
checkpoint:
  tiers:
    memory: {interval: 10s, copies: 2}
