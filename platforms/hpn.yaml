# A pod of Alibaba's HPN (SIGCOMM 2024): each NIC goes to two leaves, in two planes. A leaf has 128 ports of 200G
# down and 60 of 400G up. HPN chooses its paths, which is nearer to adaptive routing than to blind hashing.
gpu: h800
nodes: 1920
nic: {bandwidth: 400Gbps, ports: 2}
fabric:
  transport: roce
  routing: adaptive
  planes: 2
  switch_radix: 256
  uplink_bandwidth: 400Gbps
  oversubscription: "16:15"
