# 57 NVL72 racks, with a leaf for each rail of each rack.
gpu: gb200
nodes: 1026
fabric: {nodes_per_leaf: 18}
