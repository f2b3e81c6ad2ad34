# Four GB300 racks on two planes of Spectrum-X, as reported. A switch's 64 ports of 800G are used as 128 of 400G.
gpu: gb300
nodes: 72
nic: {bandwidth: 800Gbps, ports: 2}
fabric: {transport: roce, routing: adaptive, planes: 2, switch_radix: 128, ports_per_module: 2}
