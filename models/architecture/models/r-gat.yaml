# R-GAT on the IGBH-Full graph, from MLPerf Training's configuration
# The branching is an assumption, which gives about 2,600 nodes for each seed.
graph: {fanout: [15, 10, 5], branching: 1.4, relations: 11, features: 1024, hidden: 512, classes: 2983, nodes: 547M}
