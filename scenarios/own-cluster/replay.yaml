# Replays the traces that `trainsim export --to chakra` wrote, with --set model.chakra=PREFIX, on a thinner fabric.
platform: {gpu: h100-sxm, nodes: 8, nic: {bandwidth: 100Gbps}}
failures: none
