# 4,096 H200s on RoCE at 2:1. The price is made up: put in your quote's.
base: job.yaml
name: H200
platform:
  gpu: h200-sxm
  fabric: {transport: roce, routing: ecmp, oversubscription: 2}
  cost: {node: 275000}
