# 131,072 GPUs in two tiers (arXiv 2605.04333, as reported): each 800G NIC is eight ports of 100G on one module.
gpu: gb200
nodes: 32768
nic: {bandwidth: 800Gbps, ports: 8}
fabric: {transport: uec, planes: 8, switch_radix: 512, ports_per_module: 8}
