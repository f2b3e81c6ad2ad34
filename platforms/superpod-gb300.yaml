# NVIDIA's GB300 SuperPOD, as reported: 128 NVL72 racks on two tiers of 144-port XDR switches.
gpu: gb300
nodes: 2304
nic: {bandwidth: 800Gbps}
fabric: {switch_radix: 144, ports_per_module: 2}
