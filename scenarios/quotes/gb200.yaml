# 57 GB200 NVL72 racks: 4,104 GPUs. The price, for a node of four, is made up: put in your quote's.
base: job.yaml
name: GB200
platform:
  base: ../../platforms/gb200-nvl72-4104.yaml
  cost: {node: 360000}
