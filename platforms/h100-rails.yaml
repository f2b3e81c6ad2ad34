# 64 H100s, rail-optimized, with four nodes under each leaf. h100-rails.xml is the same cluster for SimGrid.
gpu: h100-sxm
nodes: 8
fabric: {topology: rail-optimized, nodes_per_leaf: 4}
