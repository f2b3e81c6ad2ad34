# 64 H200s, rail-optimized, with four nodes under each leaf. h200-rails.xml is the same cluster for SimGrid.
gpu: h200-sxm
nodes: 8
fabric: {topology: rail-optimized, nodes_per_leaf: 4}
