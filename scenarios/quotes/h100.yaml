# 4,096 H100s on non-blocking InfiniBand. The price is made up: put in your quote's.
base: job.yaml
name: H100
platform:
  cost: {node: 240000}
