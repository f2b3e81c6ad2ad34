gpu: h200-sxm
nodes: 4
fabric: {topology: top-of-rack, routing: ecmp, nodes_per_leaf: 2, oversubscription: 2}
cost: {node: 300000}
