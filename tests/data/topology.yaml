- topology: flat
  flat: true
- topology: racks
  cluster_default: true
  block:
    block_sizes: [18]
    blocks:
      - block: b1
        nodes: node[01-18]
      - block: b2
        nodes: node[19-34]
